import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from "recharts";

import { dateTime, percent } from "../../lib/format";
import { Facts } from "../../ui";
import type { RatePoint } from "./Sparkline";

const day = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });
const utcDay = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });
const compact = new Intl.NumberFormat("en", { notation: "compact" });
const AXIS = { axisLine: false, tickLine: false, tick: { fill: "var(--text-muted)", fontSize: 11 } };

interface Moment {
  /** A timestamp, or a date that stands for a day in UTC. */
  time: string;
  /** What its tooltip says. */
  facts: Record<string, ReactNode>;
  /** Where a click on it goes. */
  to?: string;
}

const isDay = (time: string) => !time.includes("T");

function Frame({ label, points, children }: { label: string; points: Moment[]; children: ReactNode }) {
  const navigate = useNavigate();
  const inOneDay = new Set(points.map(({ time }) => new Date(time).toDateString())).size === 1;
  const tick = (time: string) => (isDay(time) ? utcDay : inOneDay ? clock : day).format(new Date(time));
  const at = (index: unknown) => (index == null ? undefined : points[Number(index)]);
  return (
    <ComposedChart
      responsive
      className="chart"
      aria-label={label}
      data={points}
      style={{ width: "100%", height: 170, cursor: points[0]?.to && "pointer" }}
      margin={{ top: 6, right: 8, bottom: 0, left: 0 }}
      onClick={({ activeIndex }) => {
        const to = at(activeIndex)?.to;
        if (to) void navigate(to);
      }}
    >
      <CartesianGrid vertical={false} stroke="var(--border)" />
      <XAxis dataKey="time" tickFormatter={tick} minTickGap={36} height={22} {...AXIS} />
      <Tooltip
        filterNull={false}
        isAnimationActive={false}
        cursor={{ stroke: "var(--border-strong)" }}
        content={({ activeIndex }) => {
          const point = at(activeIndex);
          if (!point) return null;
          return (
            <div className="popover chart-tip" role="status">
              <strong>{isDay(point.time) ? tick(point.time) : dateTime(point.time)}</strong>
              <Facts facts={point.facts} />
            </div>
          );
        }}
      />
      {children}
    </ComposedChart>
  );
}

/** Round ticks from below the lowest rate up to 100%. */
function rateTicks(points: RatePoint[]): number[] {
  // A bad run with no rate is marked at the foot, which must not read as 99%.
  const lowest = Math.min(1, ...points.flatMap(({ rate, bar, bad }) => [rate ?? (bad ? 0 : 1), bar ?? 1]));
  const step = [0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2].find((step) => 1 - 4 * step <= lowest) ?? 0.25;
  return [4, 3, 2, 1, 0].map((steps) => 1 - steps * step);
}

/** A score or pass rate over time, with any bar dashed and the bad moments marked. */
export function RateChart({ label, points }: { label: string; points: (Moment & RatePoint)[] }) {
  const ticks = rateTicks(points);
  const [foot = 0] = ticks;
  const sparse = points.filter(({ rate }) => rate != null).length < 8;
  const line = { isAnimationActive: false, connectNulls: true };
  return (
    <Frame label={label} points={points}>
      <YAxis domain={[foot, 1]} ticks={ticks} tickFormatter={(rate: number) => percent(rate, 2)} width={48} {...AXIS} />
      <Line
        dataKey="bar"
        type="stepAfter"
        stroke="var(--text-muted)"
        strokeDasharray="3 4"
        dot={false}
        activeDot={false}
        {...line}
      />
      <Line
        dataKey="rate"
        stroke="var(--accent)"
        strokeWidth={1.75}
        dot={sparse && { r: 2, fill: "var(--accent)" }}
        {...line}
      />
      <Line
        dataKey={({ bad, rate }: RatePoint) => (bad ? (rate ?? foot) : null)}
        stroke="none"
        dot={{ r: 3.5, fill: "var(--chart-bad)" }}
        activeDot={false}
        isAnimationActive={false}
      />
    </Frame>
  );
}

export const ROW_COLOURS = {
  accepted: "var(--chart-good)",
  rejected: "var(--chart-bad)",
  filtered: "var(--border-strong)",
};

type Fates = Partial<Record<keyof typeof ROW_COLOURS, number>>;

/** What became of each load's rows. */
export function RowsChart({ label, points }: { label: string; points: (Moment & Fates)[] }) {
  return (
    <Frame label={label} points={points}>
      <YAxis tickFormatter={(rows: number) => compact.format(rows)} allowDecimals={false} width={42} {...AXIS} />
      {Object.entries(ROW_COLOURS).map(([fate, colour]) => (
        <Bar key={fate} dataKey={fate} stackId="rows" fill={colour} maxBarSize={18} isAnimationActive={false} />
      ))}
    </Frame>
  );
}

export function Legend({ colours }: { colours: Record<string, string> }) {
  return (
    <div className="legend">
      {Object.entries(colours).map(([name, background]) => (
        <span key={name}>
          <i style={{ background }} />
          {name}
        </span>
      ))}
    </div>
  );
}
