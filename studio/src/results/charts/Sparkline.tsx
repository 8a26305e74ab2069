import { percent } from "../../lib/format";

const HEIGHT = 22;
/** Keeps a wobble of a hundredth of a percent from filling the height. */
const LEAST_SPAN = 0.01;

export interface RatePoint {
  /** From 0 to 1. */
  rate: number | null | undefined;
  bar?: number | null;
  bad?: boolean;
}

/** A rate over time, small enough for every row of a list. */
export function Sparkline({ points, width = 110 }: { points: RatePoint[]; width?: number }) {
  const rates = points.flatMap(({ rate }) => rate ?? []);
  if (rates.length === 0) return <span className="muted">–</span>;
  const all = [...rates, ...points.flatMap(({ bar }) => bar ?? [])];
  const high = Math.max(...all);
  const span = Math.max(high - Math.min(...all), LEAST_SPAN);

  function places(pick: (point: RatePoint) => number | null | undefined): string[] {
    return points.flatMap((point, index) => {
      const value = pick(point);
      const x = points.length === 1 ? width : (index / (points.length - 1)) * width;
      return value == null ? [] : `${x.toFixed(1)},${(2 + ((high - value) / span) * (HEIGHT - 4)).toFixed(1)}`;
    });
  }
  const dots = (at: string[]) => at.map((place) => `M${place}h0`).join("");
  const line = places(({ rate }) => rate);

  return (
    <svg className="sparkline" width={width} height={HEIGHT} role="img">
      <title>{`From ${percent(rates[0])} to ${percent(rates.at(-1))}; lowest ${percent(Math.min(...rates))}`}</title>
      <polyline className="bar" points={places(({ bar }) => bar).join(" ")} />
      <polyline points={line.join(" ")} />
      <path className="dots" d={dots(line.slice(-1))} />
      {/* A check that could not be evaluated has no rate, and is marked at the foot. */}
      <path className="marks" d={dots(places(({ rate, bad }) => (bad ? (rate ?? high - span) : null)))} />
    </svg>
  );
}
