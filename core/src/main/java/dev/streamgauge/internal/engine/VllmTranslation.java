package dev.streamgauge.internal.engine;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.dataset.HubCache;
import dev.streamgauge.result.Finding;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Applies {@link VllmChanges} to one launch, forwards or backwards, and says what it did. */
final class VllmTranslation {
    private static final String BACKEND_FLAG = "--attention-backend";
    private static final String PROFILER_FLAG = "--profiler-config";

    private final LaunchBuilder launch;
    private final Release version;

    VllmTranslation(LaunchBuilder launch, Release version) {
        this.launch = launch;
        this.version = version;
    }

    void apply() {
        if (new CompilationConfig(launch.arguments).foldMixedForms()) {
            launch.note(
                    "Merged the dotted compilation options into --compilation-config, which vLLM would otherwise discard.");
        }
        if ("0".equals(launch.environment.get(VllmChanges.UNIFIED)) && launch.isOn(VllmChanges.OLD_UNIFIED)) {
            launch.unset(VllmChanges.OLD_UNIFIED);
            launch.note("Removed " + VllmChanges.OLD_UNIFIED
                    + ", because unified attention is turned off under its newer name.");
        }
        if (version.isAtLeast("0.19")
                && new HubCache(launch.processEnvironment()).hasLatentAttention(launch.givenModel)) {
            Stream.of(VllmChanges.OLD_UNIFIED, VllmChanges.UNIFIED)
                    .filter(launch::isOn)
                    .forEach(name -> launch.ignore(name, false, "this model has latent attention"));
        }
        for (VllmChanges.Change change : VllmChanges.ALL) {
            String wanted = change.spellingFor(version);
            change.spellings().stream()
                    .distinct()
                    .filter(typed -> !typed.isEmpty() && !typed.equals(wanted))
                    .forEach(typed -> respell(typed, wanted));
        }
        boolean unified =
                Stream.of(VllmChanges.OLD_UNIFIED, VllmChanges.UNIFIED).anyMatch(launch::isOn);
        if (unified
                && !version.isAtLeast("0.12")
                && launch.engineVariable(VllmChanges.AITER + "_MHA").isEmpty()) {
            launch.environment.put(VllmChanges.AITER + "_MHA", "0");
            launch.note("Added " + VllmChanges.AITER + "_MHA=0, because vLLM " + version
                    + " would choose that kernel ahead of unified attention.");
        }
        // Forcing the backend would break models with latent attention, so the choice stays the user's.
        if (version.isAtLeast("0.19")
                && launch.isOn(VllmChanges.AITER)
                && "1".equals(launch.environment.get(VllmChanges.AITER + "_MHA"))
                && !launch.arguments.has(BACKEND_FLAG)) {
            launch.warn(
                    Finding.Kind.TRANSLATED,
                    VllmChanges.AITER + "_MHA=1 only allows that kernel, and vLLM " + version
                            + " prefers ROCM_ATTN. To select it, add attentionBackend(\"ROCM_AITER_FA\").");
        }
    }

    private void respell(String typed, String wanted) {
        if (typed.equals("-O") || typed.equals("-cc")) {
            new CompilationConfig(launch.arguments).respellShortFlag(wanted).ifPresent(now -> replaced(typed, now));
        } else if (typed.startsWith(VllmChanges.PASS)) {
            for (String key : typed.split(",", -1)) {
                if (new CompilationConfig(launch.arguments)
                        .renameKey(key, wanted.isEmpty() ? List.of() : List.of(wanted.split(",", -1)))) {
                    report(key, wanted.replace(",", " and "));
                }
            }
        } else {
            respellFlagOrVariable(typed, wanted);
        }
    }

    private void respellFlagOrVariable(String typed, String wanted) {
        String name = nameOf(typed);
        boolean isFlag = name.startsWith("-");
        String value = isFlag
                ? launch.arguments.value(name).orElse(launch.arguments.has(name) ? "" : null)
                : launch.engineVariable(name).orElse(null);
        boolean isSwitch = typed.contains("=");
        // From 0.11.1 the backend can be named, which is not the same as the switch: that also sets the block size.
        boolean staysNamed = isSwitch && isFlag && (!typed.equals(name + "=" + value) || version.isAtLeast("0.11.1"));
        if (value == null || staysNamed || launch.ignores(name)) {
            return;
        }
        if (isSwitch && isFlag && !wanted.isEmpty() && !launch.isOn(VllmChanges.AITER)) {
            throw new IllegalArgumentException("vLLM " + version + " has " + value + " only with " + VllmChanges.AITER
                    + "=1, which turns on other kernels too; set that, or use vLLM 0.11.1 or later");
        }
        String shown = name + (value.isEmpty() ? "" : (isFlag ? " " : "=") + value);
        // The variable did nothing without the master switch, while the flag would.
        boolean inert = isSwitch && !isFlag && (!launch.isOn(name) || !launch.isOn(VllmChanges.AITER));
        if (isFlag) {
            launch.arguments.remove(name);
        } else {
            launch.unset(name);
        }
        if (name.equals(PROFILER_FLAG)
                && CompilationConfig.parse(value).get("torch_profiler_with_stack") instanceof Boolean stacks) {
            launch.environment.put("VLLM_TORCH_PROFILER_WITH_STACK", stacks ? "1" : "0");
        }
        if (inert) {
            String condition = value.equals("0") ? "" : " without " + VllmChanges.AITER + "=1";
            launch.drop(shown, false, "which selects nothing" + condition);
        } else if (wanted.isEmpty()) {
            report(shown, "");
        } else {
            String now = isSwitch ? wanted.substring(wanted.indexOf('=') + 1) : converted(name, value, wanted);
            write(shown, nameOf(wanted), now);
        }
    }

    private static String converted(String name, String value, String wanted) {
        // The older variable is a switch for FP8 activations, and in the newer one 1 means FP4.
        if (wanted.equals(VllmChanges.SITU)) {
            return value.matches("(?i)1|true") ? "a8w4" : "a16w4";
        }
        if (name.equals(VllmChanges.SITU)) {
            return value.matches("(?i)a8w4") ? "1" : value.matches("(?i)0|a16w4") ? "0" : "";
        }
        if (wanted.equals(PROFILER_FLAG)) {
            return Json.toText(new TreeMap<>(Map.of("profiler", "torch", "torch_profiler_dir", value)));
        }
        return name.equals(PROFILER_FLAG)
                ? Objects.toString(CompilationConfig.parse(value).get("torch_profiler_dir"), "")
                : value;
    }

    private void write(String shown, String name, String value) {
        boolean isFlag = name.startsWith("-");
        Optional<String> existing =
                isFlag ? launch.arguments.value(name) : Optional.ofNullable(launch.environment.get(name));
        if (value.isEmpty()) {
            report(shown, "");
        } else if (existing.isPresent() && !existing.get().equals(value)) {
            String why = "because it would be " + name + " on vLLM " + version + " and that is already set to ";
            launch.drop(shown, true, why + existing.get());
        } else if (isFlag) {
            launch.arguments.set(name, value);
            replaced(shown, name + " " + value);
        } else {
            launch.environment.put(name, value);
            replaced(shown, name + "=" + value);
        }
    }

    private void report(String typed, String wanted) {
        if (wanted.isEmpty()) {
            // The two flags that were removed had stopped doing anything; a lost kernel or pass may change the result.
            boolean matters = !typed.matches("--(swap-space|disable-log-requests).*");
            launch.drop(typed, matters, "which vLLM " + version + " does not use");
        } else {
            replaced(typed, wanted);
        }
    }

    private void replaced(String typed, String now) {
        launch.note("Respelled " + typed + " as " + now + " for vLLM " + version + ".");
    }

    private static String nameOf(String spelling) {
        return spelling.split("=", 2)[0];
    }
}
