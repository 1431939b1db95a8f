const MAX_LENGTH = 2000;
const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[a-z]+|\*\*|\S/g;

const FUNCTIONS = new Map<string, [least: number, most: number, (...values: number[]) => number]>([
  ["abs", [1, 1, Math.abs]],
  ["ceil", [1, 1, (value) => Math.ceil(tidy(value))]],
  ["floor", [1, 1, (value) => Math.floor(tidy(value))]],
  ["sqrt", [1, 1, Math.sqrt]],
  ["min", [1, Infinity, Math.min]],
  ["max", [1, Infinity, Math.max]],
  ["round", [1, 2, round]],
]);

/** The functions that an expression may use. */
export const FUNCTION_NAMES: readonly string[] = [...FUNCTIONS.keys()];

/** A number less the noise of binary fractions, so that 0.1 + 0.2 is 0.3. */
export function tidy(value: number): number {
  return Number.isInteger(value) ? value + 0 : Number(value.toPrecision(14));
}

/** Rounds to some decimal places, and halves away from zero. */
export function round(value: number, places = 0): number {
  const scale = 10 ** places;
  return Math.sign(value) * Math.round(tidy(Math.abs(value) * scale)) / scale;
}

/** The value of an arithmetic expression, by recursive descent. Nothing in it is run as code. */
export function calculate(expression: string): number {
  if (expression.length > MAX_LENGTH) throw new Error(`the limit is ${MAX_LENGTH} characters`);
  const tokens = expression.toLowerCase().match(TOKEN) ?? [];
  let at = 0;
  const take = (token: string): boolean => tokens[at] === token && ++at > 0;
  const fail = (wanted: string): never => {
    throw new Error(
      `expected ${wanted}, found ${at < tokens.length ? `"${tokens[at]}"` : "the end"}`,
    );
  };

  function sum(): number {
    let value = product();
    while (true) {
      if (take("+")) value += product();
      else if (take("-")) value -= product();
      else return value;
    }
  }

  function product(): number {
    let value = signed();
    while (true) {
      if (take("*")) value *= signed();
      else if (take("/")) value /= divisor();
      else if (take("%")) value %= divisor();
      else return value;
    }
  }

  function divisor(): number {
    const value = signed();
    if (value === 0) throw new Error("division by zero");
    return value;
  }

  function signed(): number {
    if (take("-")) return -signed();
    if (take("+")) return signed();
    const base = atom();
    return take("^") || take("**") ? base ** signed() : base;
  }

  function atom(): number {
    if (take("(")) return closed(sum());
    if (/^\.?\d/.test(tokens[at] ?? "")) return Number(tokens[at++]);
    const [least, most, apply] = FUNCTIONS.get(tokens[at]) ?? fail("a number");
    const name = tokens[at++];
    if (!take("(")) fail('"("');
    const values = [sum()];
    while (take(",")) values.push(sum());
    if (values.length < least || values.length > most) {
      throw new Error(`${name} does not take ${values.length} numbers`);
    }
    return closed(apply(...values));
  }

  function closed(value: number): number {
    return take(")") ? value : fail('")"');
  }

  const value = sum();
  if (at < tokens.length) fail("an operator");
  if (!Number.isFinite(value)) throw new Error("the result is not a finite number");
  return tidy(value);
}
