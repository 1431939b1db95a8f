import type * as Plot from "@observablehq/plot";
import type { PlotOptions } from "@observablehq/plot";
import { InputError } from "../input/errors.ts";
import { saveText } from "./save_text.ts";

/**
 * Plot's own options, which Plot documents.
 *
 * @internal
 */
type PassedToPlot = Omit<
  PlotOptions,
  "title" | "subtitle" | "caption" | "marks" | "document" | "figure"
>;

/**
 * A list of Plot's marks.
 *
 * @internal
 */
type Marks = PlotOptions["marks"];

/**
 * How a chart looks. Whatever is not listed here goes to Observable Plot as it is, and the options
 * of a scale (`x`, `y`, `color`…) are laid over the chart's own.
 */
export interface ChartOptions extends PassedToPlot {
  /** Replaces the title. `""` leaves it out. */
  title?: string;
  /** Replaces the line under the title. */
  subtitle?: string;
  /** Replaces the note under the chart. */
  caption?: string;
  /** Default `auto`: light or dark, as the reader's system is. */
  theme?: "auto" | "light" | "dark";
  /** More marks to draw on top, or a function that is given Plot and returns them. */
  marks?: Marks | ((plot: typeof Plot) => Marks);
}

/** A chart. It shows itself in a notebook, and is drawn only when it is shown or saved. */
export interface Chart {
  /** The chart as a standalone SVG document, with its title and legend. */
  svg(): Promise<string>;
  /** Writes that document to a `.svg` file, and makes the folder if need be. */
  save(path: string): Promise<void>;
}

/** The Plot library, which is loaded only when a chart is drawn. */
export type PlotLibrary = typeof Plot;

/** One entry of a legend. Without a colour, it takes its label's from the colour scale. */
export interface Key {
  label: string;
  shape: "dot" | "ring" | "square" | "line" | "dashed" | "tick" | "band";
  color?: string;
}

/** What a chart is made of. */
export interface Figure {
  title: string;
  subtitle?: string;
  caption?: string;
  /** A warning that no option can take off, such as that the model is simulated. */
  notice?: string;
  legend?: readonly Key[];
  /** What the numbers 1, 2, 3… in the chart stand for. */
  footnotes?: readonly string[];
  /** Whether there is nothing to draw, or what to say of that. */
  empty: boolean | string;
  draw(plot: PlotLibrary, width: number): PlotOptions;
}

const MIN_WIDTH = 320;

/** A chart of a figure, with the user's options laid over it. */
export function toChart(figure: Figure, options: ChartOptions): Chart {
  const { width = MIN_WIDTH, theme = "auto" } = options;
  if (!(Number.isFinite(width) && width >= MIN_WIDTH)) {
    throw new InputError(`A chart's width is at least ${MIN_WIDTH} pixels, and was given ${width}`);
  }
  if (!["auto", "light", "dark"].includes(theme)) {
    throw new InputError(`A chart's theme is auto, light or dark, and was given "${theme}"`);
  }
  const svg = async (): Promise<string> => (await import("./render.ts")).render(figure, options);
  const text = (): string => `Chart: ${options.title || figure.title}`;
  const chart = {
    svg,
    save: (path: string) => saveText(path, ".svg", svg),
    [Symbol.for("Jupyter.display")]: async () => ({
      "image/svg+xml": await svg(),
      "text/plain": text(),
    }),
    [Symbol.for("Deno.customInspect")]: () => `${text()} (write it with .save("chart.svg"))`,
  };
  return chart;
}
