(() => {
  "use strict";
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

  // Green and red are kept for verdicts. Shapes repeat at another period, so that no series depends on colour alone.
  const colours = () => [theme("--accent"), "#e69f00", "#9467bd", "#17a2b8", "#cc79a7", "#a0785a"];
  const shapes = ["circle", "rect", "triangle", "rectRot", "rectRounded"];
  const verdicts = () => new Map([
    ["better", theme("--good")], ["worse", theme("--bad")], ["same", theme("--faint")], ["inconclusive", "#afb8c1"],
    ["not a cause", "#afb8c1"],
  ]);
  const outcomes = () => new Map([
    ["best", { colour: theme("--accent"), shape: "rectRot", radius: 9 }], ["passes", { colour: theme("--good"), shape: "circle", radius: 5 }],
    ["undecided", { colour: "#8c959f", shape: "triangle", radius: 6 }], ["fails", { colour: theme("--bad"), shape: "crossRot", radius: 7 }],
  ]);
  const number = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 5 });
  const measured = (value, error) => number(value) + (error ? " \u00b1 " + number(Number(error.toPrecision(2))) : "");
  const shortened = (text, length) => (text.length > length ? text.slice(0, length / 2) + "\u2026" + text.slice(-length / 2) : text);
  const tail = (percent) => -Math.log10(1 - percent / 100);

  // An end that the axis cuts off gets an arrowhead, and not a cap.
  function errorBar(ctx, scale, value, error, across) {
    const at = (along, aside) => (scale.isHorizontal() ? `${along} ${across + aside}` : `${across + aside} ${along}`);
    const pixelOf = (along) => scale.getPixelForValue(Math.min(scale.max, Math.max(scale.min, along)));
    const middle = pixelOf(value);
    if (value > scale.max) return;
    for (const end of [value - error, value + error]) {
      const along = pixelOf(end);
      const back = end < scale.min || end > scale.max ? along + 6 * Math.sign(middle - along) : along;
      ctx.stroke(new Path2D(`M${at(middle, 0)}L${at(along, 0)}M${at(back, -4)}L${at(along, 0)}L${at(back, 4)}`));
    }
  }

  // Error bars, and labels wherever they cover neither a mark nor another label.
  const annotations = {
    id: "annotations",
    afterDatasetsDraw(chart) {
      const { ctx, chartArea, scales } = chart;
      const taken = chart.data.datasets.flatMap((_, index) => chart.getDatasetMeta(index).data)
        .map(({ x, y }) => ({ left: x - 4, right: x + 4, top: y + 4 }));
      ctx.save();
      ctx.font = "11px system-ui, sans-serif";
      ctx.fillStyle = ctx.strokeStyle = theme("--ink");
      const { limit } = chart.config.options;
      if (limit) {
        const y = scales.y.getPixelForValue(limit.y);
        ctx.setLineDash([6, 4]);
        ctx.stroke(new Path2D(`M${chartArea.left} ${y}H${chartArea.right}`));
        ctx.setLineDash([]);
        ctx.fillText(limit.label, chartArea.left + 4, y - 5);
        taken.push({ left: chartArea.left, right: chartArea.left + 4 + ctx.measureText(limit.label).width, top: y - 5 });
      }
      chart.data.datasets.forEach((dataset, index) => {
        if (!chart.isDatasetVisible(index)) return;
        chart.getDatasetMeta(index).data.forEach(({ x, y }, position) => {
          const mark = dataset.marks[position];
          if (!mark) return;
          if (chart.config.type === "bar") {
            // A bar of no length would not show.
            ctx.fillStyle = dataset.backgroundColor;
            if (x < chartArea.right) ctx.fillRect(x - 1.5, y - 11, 3, 22);
            // A bar that the axis cuts off ends in an arrowhead.
            else ctx.fill(new Path2D(`M${chartArea.right - 6} ${y - 16}L${chartArea.right + 8} ${y}L${chartArea.right - 6} ${y + 16}Z`));
          }
          if (chart.config.type !== "bar") ctx.strokeStyle = dataset.borderColor;
          ctx.globalAlpha = chart.config.type === "bar" ? 1 : 0.45;
          if (mark.error) errorBar(ctx, scales.x, mark.x, mark.error, y);
          if (mark.yError) errorBar(ctx, scales.y, mark.y, mark.yError, x);
          ctx.globalAlpha = 1;
          if (!mark.label || chart.config.type === "bar") return;
          const width = ctx.measureText(mark.label).width;
          const isFree = ([left, top]) => left > chartArea.left && left + width < chart.width && top < chartArea.bottom
            && !taken.some((box) => left < box.right && box.left < left + width && Math.abs(box.top - top) < 12);
          const place = [[x + 10, y - 7], [x - 10 - width, y - 7], [x + 10, y + 16], [x - 10 - width, y + 16]].find(isFree);
          if (!place) return;
          taken.push({ left: place[0], right: place[0] + width, top: place[1] });
          ctx.fillText(mark.label, ...place);
        });
      });
      ctx.restore();
    },
  };

  // Neighbouring shades differ in depth, so that their border shows.
  const shading = (shades) => ({
    id: "shading",
    beforeDatasetsDraw({ ctx, chartArea, scales }) {
      ctx.save();
      ctx.font = "11px system-ui, sans-serif";
      shades.forEach(({ from, to, label }, index) => {
        const [left, right] = [from, to].map((x) => Math.min(chartArea.right, scales.x.getPixelForValue(x)));
        ctx.fillStyle = theme("--faint");
        ctx.globalAlpha = index % 2 ? 0.05 : 0.13;
        ctx.fillRect(left, chartArea.top, right - left, chartArea.height);
        ctx.globalAlpha = 1;
        if (ctx.measureText(label).width < right - left) ctx.fillText(label, left + 2, chartArea.top - 3);
      });
      ctx.restore();
    },
  });

  // An axis starts at zero only if its values come near that, or if it shows a quantity over time.
  function axis(title, values, isOverTime) {
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const logarithmic = !isOverTime && least > 0 && most / least > 30;
    const leads = most / least > 1000 ? [1] : [1, 2, 5];
    return {
      type: logarithmic ? "logarithmic" : "linear",
      beginAtZero: !logarithmic && (isOverTime || least < 0.3 * most),
      title: { display: true, text: title + (logarithmic ? ", log scale" : "") },
      ticks: { maxTicksLimit: logarithmic ? 12 : 8, maxRotation: 0, autoSkipPadding: 12, ...(logarithmic && { callback: number }) },
      ...(logarithmic && {
        min: least / 1.3, max: most * 1.3,
        afterBuildTicks: (scale) => { scale.ticks = scale.ticks.filter((tick) => leads.includes(Number(tick.value.toExponential(6).split("e")[0]))); },
      }),
    };
  }

  function bars(view) {
    const isChange = view.series.every((series) => verdicts().has(series.name));
    const marks = view.series.flatMap((series) => series.marks);
    if (isChange) marks.sort((a, b) => a.y - b.y);
    const ends = marks.flatMap((mark) => [mark.x - (mark.error ?? 0), mark.x + (mark.error ?? 0)]);
    // A latency can grow a hundredfold, which would hide every other bar. Each change is therefore written beside its name.
    const cut = isChange && view.x.endsWith("(%)") && marks.some((mark) => mark.x > 300) ? { min: -100, max: 300 } : {};
    const written = (mark) => (isChange ? "  " + mark.x.toLocaleString("en-US", { maximumSignificantDigits: 3, signDisplay: "exceptZero" }) + (view.x.endsWith("(%)") ? "%" : "") : "");
    return {
      type: "bar",
      height: 110 + 26 * marks.length,
      labels: marks.map((mark) => mark.label),
      datasets: view.series.map((series, index) => {
        const own = marks.map((mark) => (series.marks.includes(mark) ? mark : null));
        const backgroundColor = isChange ? verdicts().get(series.name) : colours()[index % colours().length];
        return { label: series.name, marks: own, data: own.map((mark) => mark?.x ?? null), backgroundColor, grouped: false, maxBarThickness: 22 };
      }),
      scales: {
        x: { title: { display: true, text: view.x }, suggestedMin: Math.min(0, ...ends), suggestedMax: Math.max(0, ...ends), ...cut, ticks: { maxRotation: 0 } },
        y: { grid: { display: false }, ticks: { autoSkip: false, callback(row) { return shortened(marks[row].label, Math.floor(this.chart.width / 18)) + written(marks[row]); } } },
      },
    };
  }

  function ofOutcome({ name, marks }) {
    const { colour, shape, radius } = outcomes().get(name);
    return {
      label: name, marks, data: marks.map(({ x, y }) => ({ x, y })), clip: false, order: name === "passes" ? 1 : 0,
      borderColor: colour, backgroundColor: colour, borderWidth: 2, pointStyle: shape, pointRadius: radius,
    };
  }

  function curves(view) {
    const marks = view.series.flatMap((series) => series.marks);
    const stretch = view.kind === "PERCENTILES" ? tail : (x) => x;
    const isOverTime = view.kind === "TIMELINE";
    const heights = marks.map((mark) => mark.y).concat(view.limit ? [view.limit.y] : []);
    const scales = { x: axis(view.x, marks.map((mark) => stretch(mark.x)), isOverTime), y: axis(view.y, heights, isOverTime) };
    if (view.limit) Object.assign(scales.y, { suggestedMin: 0.9 * view.limit.y, suggestedMax: 1.1 * view.limit.y });
    if (view.kind === "PERCENTILES") {
      const highest = Math.max(...marks.map((mark) => mark.x));
      const shown = [0, 50, 90, 99, 99.9, 99.99].filter((percent) => percent < highest).concat(highest);
      scales.x = {
        type: "linear", min: 0, max: tail(highest), title: { display: true, text: view.x },
        afterBuildTicks: (scale) => { scale.ticks = shown.map((percent) => ({ value: tail(percent) })); },
        ticks: { callback: (value) => number(100 - 100 * 10 ** -value) },
      };
    }
    if (isOverTime) scales.x.max = Math.max(...marks.map((mark) => mark.x));
    if (view.kind === "OUTCOMES") return { type: "scatter", height: 340, scales, datasets: view.series.map(ofOutcome) };
    const datasets = view.series.map((series, position) => {
      const index = view.kind === "FRONTIER" ? position - 1 : position;
      // On a comparison's timeline the colour gives the side, and the dashes tell that side's series apart.
      const side = isOverTime ? ["A: ", "B: "].indexOf(series.name.slice(0, 3)) : -1;
      const dashes = side < 0 ? index : position - view.series.findIndex(({ name }) => name[0] === series.name[0]);
      const colour = index < 0 ? theme("--faint") : colours()[(side < 0 ? index : side) % colours().length];
      return {
        label: series.name, marks: series.marks, data: series.marks.map((mark) => ({ x: stretch(mark.x), y: mark.y })),
        borderColor: colour, backgroundColor: colour, borderWidth: 2, clip: false,
        borderDash: index < 0 || (isOverTime && dashes > 0) ? [6, 3 * Math.abs(dashes)] : [],
        showLine: view.kind !== "FRONTIER" || index < 0,
        pointStyle: index < 0 ? "line" : shapes[index % shapes.length],
        pointRadius: index < 0 || (isOverTime && series.marks.length > 30) ? 0 : 4,
      };
    });
    return { type: "scatter", height: 340, datasets, scales };
  }

  function draw(canvas, view) {
    Chart.getChart(canvas)?.destroy();
    Chart.defaults.color = theme("--faint");
    Chart.defaults.borderColor = theme("--rule");
    const { type, height, labels, datasets, scales } = view.kind === "BARS" ? bars(view) : curves(view);
    const markOf = (item) => item.dataset.marks[item.dataIndex];
    canvas.parentElement.style.height = Math.max(340, height) + "px";
    new Chart(canvas, {
      type,
      data: { labels, datasets },
      plugins: [shading(view.shades), annotations],
      options: {
        animation: false, maintainAspectRatio: false, locale: "en-US", scales, limit: view.limit, indexAxis: type === "bar" ? "y" : "x",
        layout: { padding: { top: 14, right: 8 } },
        interaction: { mode: "nearest", intersect: false, axis: type === "bar" ? "y" : "xy" },
        plugins: {
          legend: { position: "bottom", labels: { usePointStyle: type !== "bar", boxWidth: 14, boxHeight: 8 } },
          tooltip: {
            filter: (item) => markOf(item) && !(view.kind === "FRONTIER" && item.datasetIndex === 0),
            callbacks: {
              title: (items) => items.slice(0, 1).map((item) => shortened(markOf(item).tip, 90)),
              label: (item) => [
                `${view.x}: ${measured(markOf(item).x, markOf(item).error)}`,
                ...(type === "bar" ? [] : [`${view.y}: ${measured(markOf(item).y, markOf(item).yError)}`]),
              ],
            },
          },
        },
      },
    });
  }

  JSON.parse(document.getElementById("figures").textContent).forEach((views, index) => {
    const figure = document.querySelectorAll("figure")[index];
    const choices = document.createElement("select");
    const redraw = () => draw(figure.querySelector("canvas"), views[choices.selectedIndex]);
    views.forEach((view) => choices.add(new Option(view.choice)));
    choices.setAttribute("aria-label", "What to show");
    choices.addEventListener("change", redraw);
    if (views.length > 1 || views[0].choice) figure.querySelector("figcaption").append(choices);
    dark.addEventListener("change", redraw);
    redraw();
  });

  document.querySelectorAll("th").forEach((heading) => heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    heading.parentElement.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    body.append(...[...body.rows].sort((first, second) => {
      const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
      const [hasA, hasB] = [a, b].map((cell) => "order" in cell.dataset);
      // Absent figures stay at the end either way.
      if (hasA !== hasB) return hasA ? -1 : 1;
      return direction * (hasA ? a.dataset.order - b.dataset.order || 0 : a.textContent.localeCompare(b.textContent, "en", { numeric: true }));
    }));
  }));
})();
