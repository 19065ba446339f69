/**
 * Up to `count` evenly spaced steps before `step`. The spacing doubles as a run grows, so each was among those kept
 * at every earlier step.
 */
export function spacedSteps(step: number, count: number): number[] {
  if (count === 0) return [];
  let spacing = 1;
  while (step / spacing > count + 1) spacing *= 2;
  return Array.from({ length: Math.ceil(step / spacing) - 1 }, (_, i) => (i + 1) * spacing);
}
