package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.internal.plan.ClientSettings.*;
import static dev.streamgauge.internal.plan.WorkloadSettings.API;
import static dev.streamgauge.toolkit.format.internal.RecipeSettings.FORKS;
import static dev.streamgauge.toolkit.format.internal.RecipeSettings.ITERATIONS;
import static dev.streamgauge.toolkit.format.internal.RecipeSettings.WARMUP_ITERATIONS;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.*;

import dev.streamgauge.cuda.internal.PyYaml;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.setting.Settings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes run plans as a recipe in Streamgauge's YAML format, for {@code --dry-run --yaml} and for running a stored
 * result again. Secrets are left out, and a comment at the top names them.
 */
public final class RecipeWriter {
    private final Map<Json.Fields, String> serverNames = new LinkedHashMap<>();

    /** This maps each workload to the names of the servers that run it. */
    private final Map<Json.Fields, Set<String>> serversByWorkload = new LinkedHashMap<>();

    private final Set<String> secrets = new LinkedHashSet<>();

    /**
     * Writes these plans with the given counts, and with the draft's sections that no plan holds, such as its gates.
     */
    public static String of(RecipeDraft draft, Counts counts, List<RunPlan> plans) {
        RecipeWriter writer = new RecipeWriter();
        plans.forEach(writer::add);
        writer.secrets.addAll(draft.secretsLeftOut);
        Json.Fields top = Settings.NONE
                .withIfGiven(FORKS, counts.forks() < 0 ? null : counts.forks())
                .with(WARMUP_ITERATIONS, draft.warmups)
                .withIfGiven(ITERATIONS, counts.iterations() < 0 ? null : counts.iterations())
                .toJson();
        if (writer.serverNames.size() > 1 && draft.compared.isEmpty()) {
            top.put("compare", List.of());
        }
        top.putAll(draft.ownSections);
        return writer.text(top);
    }

    void add(RunPlan unredacted) {
        RunPlan plan = unredacted.redacted();
        String server =
                serverNames.computeIfAbsent(keysOf(plan.server()), keys -> "server-" + (serverNames.size() + 1));
        serversByWorkload
                .computeIfAbsent(workloadOf(plan), keys -> new LinkedHashSet<>())
                .add(server);
    }

    /** Returns the names of the settings, flags and variables whose values were left out. */
    Set<String> secrets() {
        return secrets;
    }

    String text(Json.Fields topLevel) {
        Json.Fields servers = Json.object();
        serverNames.forEach((keys, name) -> servers.put(name, keys));
        Json.Fields workloads = Json.object();
        serversByWorkload.forEach((keys, names) -> workloads.put(
                "workload-" + (workloads.size() + 1),
                names.size() == serverNames.size() ? keys : Json.copyOf(keys).with("servers", List.copyOf(names))));
        Json.Fields recipe = Json.copyOf(topLevel)
                .with("servers", Json.withTexts(servers, text -> text.replace("${", "$${")))
                .with("workloads", Json.withTexts(workloads, text -> text.replace("${", "$${")));
        String comment = "# These secrets are left out, and must be put back: "
                + Text.oneLine(String.join(", ", secrets), 1000) + "\n";
        return (secrets.isEmpty() ? "" : comment) + PyYaml.write(recipe);
    }

    private Json.Fields workloadOf(RunPlan plan) {
        Json.Fields keys = Json.object().with(WITHOUT_VLLM_DEFAULTS.key(), true);
        if (plan.isMix()) {
            Json.Fields parts = Json.object();
            plan.workloads().forEach((name, part) -> parts.put(name, keysOfPart(part)));
            keys.put(MIX.key(), parts);
        } else {
            keys.putAll(keysOfPart(plan.workload()));
        }
        Settings client = plan.client();
        Map<String, String> metadata = new LinkedHashMap<>(client.get(METADATA));
        Settings shorthands = Settings.NONE.withIfGiven(LABEL, metadata.remove("label"));
        if (client.has(FORK) || client.has(ITERATION)) {
            String repetition = client.get(REPETITION) == 0 ? "" : "/" + client.get(REPETITION);
            shorthands = shorthands.with(RERUN, client.get(FORK) + "/" + client.get(ITERATION) + repetition);
        }
        keys.putAll(keysOf(client.with(METADATA, metadata).plus(shorthands)));
        return keys;
    }

    private Json.Fields keysOfPart(Settings part) {
        Json.Fields keys = keysOf(part);
        // Always name the API, because a recipe that does not would infer it from the dataset.
        return keys.with(API.key(), part.get(API));
    }

    private Json.Fields keysOf(Settings settings) {
        return Json.copyOf(withoutSecrets(
                "",
                settings.withoutDefaults()
                        .only(setting -> !setting.isRecordedOnly())
                        .toJson()));
    }

    /**
     * Drops each field and each argument that holds a redacted secret. The flag before such an argument is dropped too.
     */
    private @Nullable Object withoutSecrets(String name, @Nullable Object value) {
        if (value instanceof Map) {
            Json.Fields kept = Json.object();
            Json.copyOf(value).forEach((key, field) -> {
                if (field instanceof String text && text.contains(Secrets.REDACTED)) {
                    secrets.add((name + " " + key).strip());
                } else {
                    kept.put(key, withoutSecrets(key, field));
                }
            });
            return kept;
        }
        if (!(value instanceof List<?> items)) {
            return value;
        }
        List<@Nullable Object> kept = new ArrayList<>();
        for (int i = 0; i < items.size(); i++) {
            if (!(items.get(i) instanceof String word && word.contains(Secrets.REDACTED))) {
                kept.add(withoutSecrets(name, items.get(i)));
            } else if (word.startsWith("-")) {
                secrets.add(name + " " + word.replaceFirst("=.*", ""));
            } else if (i > 0 && items.get(i - 1) instanceof String flag && flag.matches("-[^=]*")) {
                kept.remove(kept.size() - 1);
                secrets.add(name + " " + flag);
            } else if (secrets.stream().noneMatch(secret -> secret.startsWith(name))) {
                secrets.add("a word of " + name);
            }
        }
        return kept;
    }
}
