/** An episode as the learner saw it, token by token. */
import type { JSX } from 'preact';
import type { Trace } from '../../core/events';
import { percent, signed } from '../format';
import { type MarkedToken, markedTokens } from './marked-tokens';

export type Colouring = 'source' | 'advantage' | 'movement';

const CHOICES: [colouring: Colouring | undefined, label: string][] = [
  [undefined, 'Messages'],
  ['source', 'Who wrote each token'],
  ['advantage', 'Advantage'],
  ['movement', 'How the update moved it'],
];

/** A change in probability that gets the full colour, and the least that gets any. */
const [FULL_MOVE, LEAST_MOVE] = [0.1, 0.005];

const moveOf = ({ before, after }: MarkedToken): number =>
  before === undefined || after === undefined ? 0 : after - before;

function strengthOf(token: MarkedToken, colouring: Colouring): number {
  if (colouring === 'advantage') return token.advantage ?? 0;
  return colouring === 'movement' && Math.abs(moveOf(token)) >= LEAST_MOVE ? moveOf(token) / FULL_MOVE : 0;
}

function describe({ source, advantage, before, after }: MarkedToken): string {
  if (source !== 'model') return `From the ${source}: never trained on`;
  const moved = after === undefined ? '' : ` → ${percent(after, 1)}`;
  return `Advantage ${signed(advantage, 3)}, probability ${percent(before, 1)}${moved}`;
}

export function Tokens(props: { trace: Trace; vocabulary: Record<number, string>; colouring: Colouring }): JSX.Element {
  const { trace, vocabulary, colouring } = props;
  const tokens = markedTokens(trace, vocabulary);
  const movers = tokens
    .filter((token) => colouring === 'movement' && Math.abs(moveOf(token)) >= LEAST_MOVE)
    .sort((a, b) => Math.abs(moveOf(b)) - Math.abs(moveOf(a)));
  return (
    <>
      <p class={`tokens by-${colouring}`}>
        {tokens.map((token, at) => {
          const strength = strengthOf(token, colouring);
          const sign = strength > 0 ? 'up' : strength < 0 ? 'down' : '';
          const style = { '--strength': Math.min(1, Math.abs(strength)) };
          return (
            <span key={at} class={`${token.source} ${sign}`} style={style} title={describe(token)}>
              {token.text}
            </span>
          );
        })}
      </p>
      {movers.length > 0 && (
        <ul class="movers" aria-label="The tokens that moved most">
          {movers.slice(0, 3).map((token, at) => (
            <li key={at}>
              <code>{token.text}</code> {percent(token.before)} {moveOf(token) > 0 ? '↗' : '↘'} {percent(token.after)}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function Legend({ colouring, scored }: { colouring: Colouring; scored: boolean }): JSX.Element {
  if (colouring === 'movement' && !scored)
    return <p class="hint">This group was not scored again after the update. Choose another, or raise tracedGroups.</p>;
  const [up, down] = colouring === 'movement' ? ['became likelier', 'became less likely'] : ['positive', 'negative'];
  return (
    <p class={`token-key by-${colouring}`}>
      <span class="prompt">prompt</span> <span class="tool">tool</span> <span class="model">model</span>{' '}
      {colouring !== 'source' && (
        <>
          <span class="model up">{up}</span> <span class="model down">{down}</span>{' '}
        </>
      )}
      <small class="hint">Only the model’s own tokens are trained on.</small>
    </p>
  );
}

export function ColouringChoice(props: {
  value?: Colouring;
  scored: boolean;
  onChange(value?: Colouring): void;
}): JSX.Element {
  const { value, scored, onChange } = props;
  return (
    <>
      <fieldset class="segments">
        <legend class="visually-hidden">Show episodes as</legend>
        {CHOICES.map(([colouring, label]) => (
          <label key={label}>
            <input type="radio" name="colouring" checked={colouring === value} onChange={() => onChange(colouring)} />
            {label}
          </label>
        ))}
      </fieldset>
      {value && <Legend colouring={value} scored={scored} />}
    </>
  );
}
