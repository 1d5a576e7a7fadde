import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';

const HEIGHT = 200;
const SHORTEST_SPAN_MS = 20_000;
// A canvas cannot follow the colour scheme, so these suit both.
const LINE = '#14a394';
const FILL = '#14a39422';
const AXIS = { stroke: '#7b8794', grid: { stroke: '#7b879426', width: 1 }, ticks: { show: false }, gap: 8 };
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 });
const SCIENTIFIC = new Intl.NumberFormat('en', { notation: 'scientific', maximumSignificantDigits: 3 });
/** Past trillions, a compact label grows wider than the axis. */
const tickLabel = (tick: number): string => (Math.abs(tick) < 1e15 ? COMPACT : SCIENTIFIC).format(tick);

export interface Point {
  readonly atMs: number;
  /** Only places the point. What is read out is `text`. */
  readonly value: number;
  readonly text: string;
}

interface ChartProps {
  title: string;
  /** In order of time. */
  points: readonly Point[];
  stepped?: boolean;
}

export function Chart({ title, points, stepped = false }: ChartProps): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const shown = useRef(points);

  useEffect(() => {
    const element = frame.current as HTMLDivElement;
    const size = (): { width: number; height: number } => ({ width: element.clientWidth, height: HEIGHT });
    const chart = new uPlot({ ...size(), ...optionsFor(stepped, () => shown.current) }, [[], []], element);
    const observer = new ResizeObserver(() => chart.setSize(size()));
    observer.observe(element);
    plot.current = chart;
    return () => {
      observer.disconnect();
      chart.destroy();
    };
  }, [stepped]);

  useEffect(() => {
    shown.current = points;
    plot.current?.setData([points.map(({ atMs }) => atMs), points.map(({ value }) => value)]);
  }, [points, stepped]);

  return (
    <figure class="card chart">
      <figcaption>{title}</figcaption>
      <div ref={frame} role="img" aria-label={`${title}: ${points.at(-1)?.text ?? 'nothing yet'}`} />
    </figure>
  );
}

function timeRange(points: readonly Point[]): [number, number] {
  const last = points.at(-1)?.atMs ?? Date.now();
  return [Math.min(points[0]?.atMs ?? last, last - SHORTEST_SPAN_MS), last];
}

function optionsFor(
  stepped: boolean,
  points: () => readonly Point[],
): Omit<uPlot.Options, 'width' | 'height'> {
  const pointAt = (index: number | null): Point | undefined => points().at(index ?? -1);
  const iso = (ms: number): string => new Date(ms).toISOString().replace('T', ' ');
  const timeLabel = (ms: number, stepMs: number): string =>
    stepMs >= 86_400_000
      ? iso(ms).slice(0, 10)
      : stepMs >= 3_600_000
        ? iso(ms).slice(5, 16)
        : iso(ms).slice(11, 19);
  return {
    ms: 1,
    tzDate: (ms) => uPlot.tzDate(new Date(ms), 'Etc/UTC'),
    padding: [12, 28, 0, 0],
    cursor: { y: false, drag: { x: false } },
    legend: { markers: { show: false } },
    scales: {
      x: { range: () => timeRange(points()) },
      y: { range: (_, low, high) => uPlot.rangeNum(Math.min(low, 0), Math.max(high, 1), 0.1, true) },
    },
    axes: [
      {
        ...AXIS,
        size: 30,
        space: 90,
        values: (_, ticks, _axis, _space, step) => ticks.map((ms) => timeLabel(ms, step)),
      },
      { ...AXIS, size: 60, values: (_, ticks) => ticks.map(tickLabel) },
    ],
    series: [
      {
        label: 'UTC',
        value: (_, _value, _series, index) => {
          const point = pointAt(index);
          return point ? iso(point.atMs).slice(0, 19) : '';
        },
      },
      {
        label: 'Value',
        stroke: LINE,
        fill: FILL,
        width: 2,
        ...(stepped && { paths: uPlot.paths.stepped?.({ align: 1 }) }),
        value: (_, _value, _series, index) => pointAt(index)?.text ?? '',
      },
    ],
  };
}
