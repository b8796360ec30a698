// The page loads Chart.js as a plain script, before its own.
declare const Chart: typeof import("chart.js").Chart;
