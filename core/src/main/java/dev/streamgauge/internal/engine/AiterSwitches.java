package dev.streamgauge.internal.engine;

import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks the environment variables that select vLLM's AITER kernels. vLLM silently accepts a switch that can have no
 * effect, so {@link VllmEngine} reports such switches through this class.
 */
public final class AiterSwitches {
    private static final String PREFIX = VllmChanges.AITER + "_";

    /** Every switch that some release has. {@link VllmChanges} omits the switches that all releases have. */
    public static final Set<String> NAMES = Stream.concat(
                    Stream.of(VllmChanges.AITER, PREFIX + "LINEAR", PREFIX + "MOE", PREFIX + "RMSNORM"),
                    VllmChanges.ALL.stream().flatMap(change -> change.spellings().stream()))
            .map(spelling -> spelling.split("=", 2)[0])
            .filter(name -> name.contains("_USE_AITER"))
            .collect(Collectors.toUnmodifiableSet());

    /**
     * Describes a switch that has no effect, from release {@code from} on, on GPUs whose name matches {@code cards}.
     */
    private record CardRule(String suffix, String from, String cards, String reason) {}

    private static final String GFX94X = "MI3[0-2]\\d|Aqua Vanjaram";
    private static final String BEFORE_GFX950 = GFX94X + "|MI[12]\\d\\d";
    private static final List<CardRule> CARD_RULES = List.of(
            new CardRule("TRITON_GEMM", "0.0", GFX94X, "never uses that GEMM on an MI300 or MI325"),
            new CardRule("FP4BMM", "0.17", BEFORE_GFX950, "uses that kernel on an MI350 or MI355 only"),
            new CardRule("TRITON_SPARSE_MLA", "0.0", BEFORE_GFX950, "uses that kernel on an MI350 or MI355 only"));

    private AiterSwitches() {}

    /** Returns whether a variable that is not in {@link #NAMES} could be a switch of a vLLM fork or a later release. */
    public static boolean mayBeSwitch(String name) {
        return name.startsWith(PREFIX);
    }

    static void review(LaunchBuilder launch) {
        List<String> given =
                launch.environment.keySet().stream().filter(NAMES::contains).toList();
        for (String name : given) {
            if (!name.equals(VllmChanges.SITU)) {
                checkSwitchValue(launch, name);
            }
        }
        for (String name : given) {
            if (!name.equals(VllmChanges.AITER)) {
                checkMasterSwitch(launch, name);
            }
        }
        if (launch.isAtLeast("0.19") && launch.isOn(VllmChanges.UNIFIED)) {
            launch.ignore(VllmChanges.UNIFIED, true, "from 0.19 only --attention-backend selects that kernel");
        }
        for (CardRule rule : CARD_RULES) {
            String name = PREFIX + rule.suffix();
            boolean applies = (rule.from().equals("0.0") || launch.isAtLeast(rule.from()))
                    && launch.gpuModel.matches("(?i).*(" + rule.cards() + ").*");
            if (applies && given.contains(name)) {
                launch.ignore(name, launch.isOn(name), "vLLM " + rule.reason() + ", and this is " + launch.gpuModel);
            }
        }
    }

    /** Checks a switch's value, because engines read every value except 1 and true as off. */
    static void checkSwitchValue(LaunchBuilder launch, String name) {
        String value = launch.environment.getOrDefault(name, "");
        String rule = launch.engine.name() + " takes only 1 or true for on";
        if (value.matches("(?i)off|no")) {
            launch.warn(
                    Finding.Kind.SETUP,
                    name + " is \"" + value + "\", which is not a value that it knows: " + rule + ". Write 0.");
        } else if (!value.matches("(?i)[01]|true|false|")) {
            throw new IllegalArgumentException(name + " is \"" + Text.oneLine(value, 40)
                    + "\", which would turn it off: " + rule + "; write 1 or 0");
        }
    }

    private static void checkMasterSwitch(LaunchBuilder launch, String name) {
        boolean isMasterUnset = launch.engineVariable(VllmChanges.AITER).isEmpty();
        String needs = "it needs " + VllmChanges.AITER + "=1";
        if (isMasterUnset && launch.inContainer) {
            if (launch.isOn(name) && !launch.ignores(name)) {
                launch.warn(
                        Finding.Kind.SETUP,
                        name + " may have no effect: " + needs + ", which only the image can have set.");
            }
        } else if (!launch.isOn(VllmChanges.AITER)) {
            if (launch.isOn(name)) {
                // If the master switch was turned off explicitly, as on one side of an A/B test, a note is enough.
                launch.ignore(name, isMasterUnset, needs);
            } else {
                // The kernel is off as requested, so no finding is needed. Only a comparison needs to know.
                launch.dropped.add(name + "=" + launch.environment.get(name));
            }
        }
    }
}
