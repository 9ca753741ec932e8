package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.internal.plan.ClientSettings.FORK;
import static dev.streamgauge.internal.plan.DatasetSettings.DATASET;
import static dev.streamgauge.internal.plan.DatasetSettings.DATASET_DIGEST;
import static dev.streamgauge.internal.plan.DatasetSettings.DATASET_PATH;
import static dev.streamgauge.internal.plan.EndpointSettings.*;
import static dev.streamgauge.internal.plan.EndpointSettings.URL;
import static dev.streamgauge.internal.plan.ServerSettings.ENGINE;
import static dev.streamgauge.internal.plan.ServerSettings.WRAPPER;
import static dev.streamgauge.internal.plan.SimulatorSettings.SIMULATOR_HOST;
import static dev.streamgauge.internal.plan.WorkloadSettings.HEADERS;
import static dev.streamgauge.internal.plan.WorkloadSettings.OFFLINE;
import static dev.streamgauge.toolkit.format.internal.RecipeSettings.FORKS;
import static dev.streamgauge.toolkit.format.internal.RecipeSettings.ITERATIONS;
import static dev.streamgauge.toolkit.format.internal.RecipeSettings.WARMUP_ITERATIONS;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.Engines;
import dev.streamgauge.internal.plan.EndpointSettings;
import dev.streamgauge.internal.plan.FleetSettings;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.Address;
import dev.streamgauge.toolkit.yaml.internal.Yaml;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Reads a stored result as a recipe that repeats its run, on the stored server, on one that the user names or on the
 * simulator. It refuses a plan that needs missing code, secrets or an engine, or whose dataset has changed. A result
 * can come from anyone, so anything that its plan would do beyond sending requests to this machine is listed for the
 * user to allow.
 */
final class ResultFormat {
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]");

    private final RecipeDraft draft;
    private final RecipeFile file;

    ResultFormat(RecipeDraft draft, RecipeFile file) {
        this.draft = draft;
        this.file = file;
    }

    void read(RunPlan stored) {
        // State the run's fork, even if it is the default, so that the recipe sends the same prompts.
        RunPlan plan = stored.withServer(serverFor(stored.server()))
                .withClient(stored.client().with(FORK, stored.client().get(FORK)));
        if (draft.options.simulate()) {
            plan = plan.changingWorkloads(part -> part.without(HEADERS, WorkloadSettings.HEADER_FILES));
        }
        requireRunnable(plan);
        RecipeWriter writer = new RecipeWriter();
        writer.add(plan);
        String text = writer.text(Settings.of(FORKS, 1)
                .with(WARMUP_ITERATIONS, 0)
                .with(ITERATIONS, 1)
                .toJson());
        // Any other key of the user's might go to a server that it is not meant for.
        if (plan.server().get(SENDS_API_KEY) && !plan.server().has(API_KEY_VARIABLE)) {
            writer.secrets().add("the API key, which came from no variable (name one with api-key-env)");
        }
        if (!writer.secrets().isEmpty()) {
            draft.refusal = file.path + " cannot be run again, because its plan needs secrets that no result stores: "
                    + String.join(", ", writer.secrets())
                    + ". Print it with --dry-run --yaml, put them back, and run that recipe";
            draft.secretsLeftOut.addAll(writer.secrets());
        }
        new OwnFormat(draft, Yaml.parse(Path.of(file.path + " as a recipe"), text), file.stem()).read();
        requireSameDatasets(
                plan, Specs.of(requireNonNull(draft.points.get(0).workload)).plan());
        plan.workloads().values().stream()
                .flatMap(part -> part.get(WorkloadSettings.HEADER_FILES).values().stream())
                .forEach(headerFile -> draft.risks.add("send the lines of your file " + headerFile + " as headers"));
        if (draft.options.baseUrl() == null && !draft.options.simulate()) {
            listRisks(plan.server());
        }
    }

    /**
     * Returns the server to run against. A server that the user names gets the user's API key as usual. The stored
     * server gets a key only if it got one in the stored run.
     */
    private Settings serverFor(Settings stored) {
        String url = draft.options.baseUrl();
        boolean isEndpoint = stored.has(URL);
        if (url != null) {
            return stored.only(List.of(ROUTE, MODEL, SERVED_MODEL_NAME)::contains)
                    .with(URL, url);
        }
        boolean isKnownEngine = stored.find(ENGINE)
                .filter(key -> key.equals(SimulatorSettings.ENGINE_KEY)
                        || key.equals(ServerSettings.COMMAND)
                        || key.equals(FleetSettings.ENGINE_KEY)
                        || Engines.traits().anyMatch(engine -> engine.key().equals(key)))
                .isPresent();
        if (!isEndpoint
                && !isKnownEngine
                && stored.has(ENGINE)
                && !draft.options.simulate()
                && !stored.get(ENGINE).equals(ServerSettings.OWN_LAUNCHER)) {
            throw cannotRun(
                    "its engine " + Text.oneLine(stored.get(ENGINE), 80)
                            + " is not installed. Add its jar to STREAMGAUGE_PLUGINS, name a running server with --base-url, or use --simulate");
        }
        if (draft.options.simulate() && (isEndpoint || !isKnownEngine || stored.get(SimulatorSettings.OWN_REPLIES))) {
            return Settings.of(ENGINE, SimulatorSettings.ENGINE_KEY);
        }
        return isEndpoint && !stored.get(SENDS_API_KEY)
                ? stored.with(API_KEY_VARIABLE, EndpointSettings.NO_KEY)
                : stored;
    }

    private void requireRunnable(RunPlan plan) {
        Settings server = plan.server();
        if (plan.workloads().values().stream().anyMatch(part -> part.get(OFFLINE) || !part.has(DATASET))) {
            throw cannotRun("it is not the result of a load that Streamgauge sent to a server");
        }
        if (!plan.withServer(Settings.NONE).ownCode().isEmpty()) {
            throw cannotRun("its plan needs code that is not in the file: "
                    + String.join(", ", plan.withServer(Settings.NONE).ownCode()) + ". Run the program that made it");
        }
        if (!server.has(URL) && (!server.has(ENGINE) || !plan.ownCode().isEmpty() || server.has(WRAPPER))) {
            throw cannotRun(
                    "its plan needs a launcher that is not in the file. Name a running server with --base-url, or use --simulate");
        }
    }

    private void requireSameDatasets(RunPlan stored, RunPlan now) {
        stored.workloads().forEach((name, part) -> {
            if (part.has(DATASET_DIGEST)
                    && !part.find(DATASET_DIGEST).equals(now.workloadOf(name).find(DATASET_DIGEST))) {
                draft.refusal = cannotRun("its dataset " + part.get(DATASET_PATH) + " is missing or has changed."
                                + " Put that file back, or print the plan with --dry-run --yaml and run that recipe")
                        .getMessage();
            }
        });
    }

    private void listRisks(Settings server) {
        if (server.has(URL)) {
            for (String url : Copies.joined(
                    List.of(server.get(URL)),
                    server.get(REPLICAS),
                    server.find(PROXY).stream().toList())) {
                if (!LOOPBACK.matcher(Address.parse("the URL", url).host()).matches()) {
                    draft.risks.add("send requests to " + url);
                }
            }
            if (server.get(SENDS_API_KEY)) {
                draft.risks.add("send your " + server.get(API_KEY_VARIABLE) + " to " + server.get(URL));
            }
            server.find(CLIENT_CERTIFICATE)
                    .ifPresent(certificate -> draft.risks.add("present your certificate " + certificate));
            server.find(API_KEY_COMMAND).ifPresent(command -> draft.risks.add("run a command for its key"));
        } else if (!server.get(ENGINE).equals(SimulatorSettings.ENGINE_KEY)) {
            draft.risks.add("start a program");
        } else if (!LOOPBACK.matcher(server.get(SIMULATOR_HOST)).matches()) {
            draft.risks.add("listen on " + server.get(SIMULATOR_HOST));
        }
    }

    private IllegalArgumentException cannotRun(String why) {
        return new IllegalArgumentException(file.path + " cannot be run again: " + why);
    }
}
