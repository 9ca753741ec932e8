package dev.streamgauge.cli;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.process.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;

/** Opens reports in headless Chromium, and leaves screenshots in target/screenshots. */
@Tag("browser")
class BrowserTest {
    @TempDir
    static Path folder;

    private static ChromeDriver browser;

    @BeforeAll
    static void open() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(
                        Programs.find("chromium", System.getenv()).orElseThrow().toFile())
                .addArguments(
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-dev-shm-usage",
                        "--disable-quic",
                        "--no-first-run",
                        "--hide-scrollbars",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--host-resolver-rules=MAP * ~NOTFOUND");
        options.setCapability("goog:loggingPrefs", Map.of("browser", "ALL", "performance", "ALL"));
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(Programs.find("chromedriver", System.getenv())
                                .orElseThrow()
                                .toFile())
                        .build(),
                options);
    }

    @AfterAll
    static void close() {
        browser.quit();
    }

    /** Checks every view of every figure, in light at desk width and in dark at phone width. Returns their titles. */
    private static List<String> show(String name, String command, Object... files) throws IOException {
        Path page = folder.resolve(name + ".html");
        Call call = Call.of(
                command,
                Stream.concat(Arrays.stream(files), Stream.of("-o", page)).toArray());
        assertThat(call.status()).as(call.err()).isZero();
        browser.manage().logs().get("performance");
        for (String scheme : List.of("dark", "light")) {
            int width = scheme.equals("dark") ? 390 : 1280;
            browser.executeCdpCommand(
                    "Emulation.setEmulatedMedia",
                    Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
            browser.executeCdpCommand(
                    "Emulation.setDeviceMetricsOverride",
                    Map.of("width", width, "height", 2000, "deviceScaleFactor", 1, "mobile", false));
            browser.get(page.toUri().toString());
            Files.write(
                    Files.createDirectories(Path.of("target/screenshots")).resolve(name + "-" + scheme + ".png"),
                    browser.getScreenshotAs(OutputType.BYTES));
            assertThat((Long) browser.executeScript("return document.documentElement.scrollWidth"))
                    .isLessThanOrEqualTo(width);
            assertThat(
                            browser.executeScript(
                                    "return [...document.querySelectorAll('table')].filter(table => innerWidth > 1000 && table.scrollWidth > table.parentElement.clientWidth).length"))
                    .as("tables that are cut off at desk width")
                    .isEqualTo(0L);
            assertThat(browser.executeScript("""
                    return [...document.querySelectorAll('figure')].flatMap(figure => {
                      const canvas = figure.querySelector('canvas'), choices = figure.querySelector('select');
                      return [...(choices?.options ?? [{}])].filter((option, index) => {
                        if (choices) { choices.selectedIndex = index; choices.dispatchEvent(new Event('change')); }
                        const chart = Chart.getChart(canvas), area = chart.chartArea;
                        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
                        copy.drawImage(canvas, 0, 0);
                        const pixels = copy.getImageData(area.left - 4, area.top - 4, area.width + 8, area.height + 8).data;
                        const isData = (at) => pixels[at + 3] > 200 && Math.abs(pixels[at] - pixels[at + 2]) > 17;
                        return pixels.filter((value, at) => at % 4 === 0 && isData(at)).length < 20 || !/\\(.+\\)/.test(chart.options.scales.x.title.text);
                      }).map(option => canvas.ariaLabel + ': ' + option.text);
                    });"""))
                    .as("views with no data drawn, or no unit")
                    .isEqualTo(List.of());
        }
        assertThat(browser.manage().logs().get("browser").getAll()).isEmpty();
        List<Object> requested = new ArrayList<>();
        for (LogEntry entry : browser.manage().logs().get("performance")) {
            if (Json.at(Json.parse(entry.getMessage()), "message", "params", "request", "url") instanceof String url
                    && !url.matches("(data|chrome):.*")) {
                requested.add(url);
            }
        }
        assertThat(requested).containsOnly(page.toUri().toString());
        return browser.findElements(By.cssSelector("figcaption h2")).stream()
                .map(WebElement::getText)
                .toList();
    }

    @Test
    void aSingleRunHasItsPercentilesTimelineAndCommand() throws IOException {
        Call.of(
                "bench serve --simulate --num-prompts 200 --request-rate 50 --random-output-len 64 --out",
                folder.resolve("run"));

        assertThat(show("run", "report", folder.resolve("run")))
                .containsExactly(
                        "Latency percentiles",
                        "Timeline: output",
                        "Timeline: requests",
                        "Timeline: latency",
                        "Offered and served rate",
                        "Timeline: server");
        assertThat(browser.findElement(By.tagName("pre")).getText())
                .startsWith("streamgauge bench serve --simulate --num-prompts 200");
    }

    @Test
    void aMixHasItsTurnsAndPartsAndATraceItsShape() throws IOException {
        Path trace = Files.writeString(
                folder.resolve("trace.csv"),
                IntStream.range(0, 200)
                        .mapToObj(i -> Math.sqrt(i) + "," + (100 + 17 * i) + "," + (4 + i % 20) + "\n")
                        .collect(Collectors.joining("", "Timestamp,Request tokens,Response tokens\n", "")));
        Call.of(
                "bench serve --simulate --out",
                folder.resolve("mix"),
                "--mix",
                "chat=--multi-turn --multi-turn-num-turns 6 --num-prompts 16 --random-output-len 64",
                "--mix",
                "recorded=--trace-speed 4 --trace " + trace);

        assertThat(show("mix", "report", folder.resolve("mix")))
                .contains("By turn", "Offered and served rate", "Parts side by side");
        assertThat(show("trace", "describe", trace)).containsExactly("Rate over time", "Lengths");
    }

    @Test
    void aSweepHasItsFrontierAndAComparisonItsChanges() throws IOException {
        Path a = Fixtures.sweep(folder.resolve("a"), 8);

        assertThat(show("sweep", "report", a)).contains("Pareto frontier", "Latency against throughput", "GPU power");
        assertThat(show("comparison", "compare", a, Fixtures.sweep(folder.resolve("b"), 12)))
                .startsWith("Change from A to B")
                .contains("Pareto frontier");
    }

    @Test
    void aTunedRunOpensWithItsWinnerAndSaysWhatMattered() throws IOException {
        Call.of(
                "run --simulate",
                Files.writeString(folder.resolve("tune.yaml"), """
                forks: 2
                warmup-iterations: 0
                iterations: 1
                tune: {maximize: tokensPerGpu, starts: 12}
                matrix: {tp: [8, 4, 2, 1], seqs: [4, 16, 64], concurrency: [4, 32]}
                servers:
                  vllm: {engine: vllm, model: acme/tiny, args: "--tensor-parallel-size ${tp} --max-num-seqs ${seqs}"}
                workloads:
                  chat: {random-input-len: 64, random-output-len: 64, max-concurrency: "${concurrency}", num-prompts: 32}
                """),
                "--out",
                folder.resolve("tuned"));

        assertThat(show("tuned", "report --gpu-price 3", folder.resolve("tuned")))
                .anyMatch(title -> title.contains("Cost"));
        assertThat(browser.findElement(By.className("answer")).getText()).startsWith("Best tokensPerGpu");
        assertThat(browser.findElement(By.tagName("body")).getText()).contains("What mattered");
        assertThat(show(
                        "capacity",
                        "capacity --demand 20000 --gpu-price 3 --slo failureRate=0",
                        folder.resolve("tuned")))
                .isNotEmpty();
    }

    @Test
    void aComparisonShowsWhereTheChangeLiesAndBothSidesOnOneTimeline() throws IOException {
        Call.of(
                "run",
                Files.writeString(folder.resolve("seqs.yaml"), CausesReportTest.TOO_FEW_SEQUENCES),
                "--out",
                folder.resolve("seqs"));

        assertThat(show("causes", "compare", folder.resolve("seqs")))
                .contains("Where the change lies", "TTFT against input length");
        assertThat(
                        (String)
                                browser.executeScript(
                                        "return Chart.getChart(document.querySelector('canvas[aria-label=\"Timeline: requests\"]')).data.datasets.map(each => each.label).join()"))
                .contains("A: in flight", "B: in flight");
    }

    @Test
    void aSearchMarksItsWinnerAndDrawsItsObjective() throws IOException {
        Call.of(
                "run",
                Files.writeString(folder.resolve("search.yaml"), CausesReportTest.SEARCH),
                "--out",
                folder.resolve("search"));

        assertThat(show("search", "report", folder.resolve("search"))).startsWith("Against the objective");
        assertThat(browser.findElement(By.cssSelector("tr.best")).getText()).contains("concurrency 4");
    }

    @Test
    void aMissedObjectiveIsTheFirstThingSaid() throws IOException {
        Call.of(
                "run --simulate",
                Files.writeString(folder.resolve("slo.yaml"), RecipeRunTest.SIZES + "slo: {outputTokens: 1000000}"),
                "--out",
                folder.resolve("missed"));

        show("missed", "report", folder.resolve("missed"));

        assertThat(browser.findElement(By.tagName("body")).getText())
                .containsSubsequence("Benchmark: slo", "Failed: 4 of 4", "Results");
    }

    @Test
    void aHistoryDrawsEachFigureWithItsLevels() throws IOException {
        Path nights = Files.createDirectories(folder.resolve("nights"));
        Random noise = new Random(1);
        for (int day = 10; day < 30; day++) {
            Files.writeString(
                    nights.resolve(day + ".json"),
                    Fixtures.row("red", 8, 100, 100, (day < 22 ? 8 : 7) + 0.1 * noise.nextGaussian())
                            .replace("20260101", "202601" + day));
        }

        assertThat(show("history", "report --history", nights)).contains("Output throughput");
    }

    @Test
    void aLabelRunsNoScriptAndTheTableSortsByValue() throws IOException {
        String hostile = "</script><script>document.title='taken'</script><!--";
        show(
                "race",
                "report",
                Files.writeString(folder.resolve("race.jsonl"), Fixtures.race().replace("blue", hostile)));

        assertThat(browser.getTitle()).isEqualTo("Benchmark: m");
        assertThat(browser.findElement(By.className("answer")).getText()).contains(hostile);
        browser.findElement(By.xpath("//button[contains(., 'TTFT p50')]")).click();
        assertThat(browser.findElements(By.cssSelector("td:nth-child(7)")))
                .extracting(WebElement::getText)
                .containsExactly("40.00", "40.00", "80.00", "80.00", "100.00", "140.00");
        new Actions(browser)
                .moveToElement(browser.findElement(By.tagName("canvas")))
                .pause(ofMillis(500))
                .perform();
        assertThat((String) browser.executeScript(
                        "return Chart.getChart(document.querySelector('canvas')).tooltip.body[0].lines.join()"))
                .contains("tok/s", "ms");
    }
}
