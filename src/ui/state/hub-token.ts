/** The Hugging Face token that the user typed. It is no part of the page's state, so no run or link can have it. */
export const hubToken: { value: string } = { value: '' };
