package dev.streamgauge.internal.engine;

import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What vLLM makes of its AITER variables, which it reads without a word when they can have no effect. */
public final class AiterSwitches {
    private static final String PREFIX = VllmChanges.AITER + "_";

    /** Every switch that some release has. Those that all releases have are not in the table of changes. */
    public static final Set<String> NAMES = Stream.concat(
                    Stream.of(VllmChanges.AITER, PREFIX + "LINEAR", PREFIX + "MOE", PREFIX + "RMSNORM"),
                    VllmChanges.ALL.stream().flatMap(change -> change.spellings().stream()))
            .map(spelling -> spelling.split("=", 2)[0])
            .filter(name -> name.contains("_USE_AITER"))
            .collect(Collectors.toUnmodifiableSet());

    /** A switch that, from some release on, selects nothing on the cards whose names hold a match. */
    private record CardRule(String suffix, String from, String cards, String needs) {}

    private static final String GFX94X = "MI3[0-2]\\d|Aqua Vanjaram";
    private static final String BEFORE_GFX950 = GFX94X + "|MI[12]\\d\\d";
    private static final List<CardRule> CARD_RULES = List.of(
            new CardRule("TRITON_GEMM", "0.0", GFX94X, "never uses that GEMM on an MI300 or MI325"),
            new CardRule("FP4BMM", "0.17", BEFORE_GFX950, "uses that kernel on an MI350 or MI355 only"),
            new CardRule("TRITON_SPARSE_MLA", "0.0", BEFORE_GFX950, "uses that kernel on an MI350 or MI355 only"));

    private AiterSwitches() {}

    /** Whether a variable that is none of {@link #NAMES} could be a switch of a fork or a later release. */
    public static boolean looksLikeOne(String name) {
        return name.startsWith(PREFIX);
    }

    static void review(LaunchBuilder launch) {
        List<String> given =
                launch.environment.keySet().stream().filter(NAMES::contains).toList();
        given.stream().filter(name -> !name.equals(VllmChanges.SITU)).forEach(name -> requireSwitch(launch, name));
        given.stream()
                .filter(name -> !name.equals(VllmChanges.AITER))
                .toList()
                .forEach(name -> requireMaster(launch, name));
        if (launch.isAtLeast("0.19") && launch.isOn(VllmChanges.UNIFIED)) {
            launch.ignore(VllmChanges.UNIFIED, true, "from 0.19 only --attention-backend selects that kernel");
        }
        for (CardRule rule : CARD_RULES) {
            String name = PREFIX + rule.suffix();
            boolean applies = (rule.from().equals("0.0") || launch.isAtLeast(rule.from()))
                    && launch.gpuModel.matches("(?i).*(" + rule.cards() + ").*");
            if (applies && given.contains(name)) {
                launch.ignore(name, launch.isOn(name), "vLLM " + rule.needs() + ", and this is " + launch.gpuModel);
            }
        }
    }

    /** Engines take any word but 1 and true for off. */
    static void requireSwitch(LaunchBuilder launch, String name) {
        String value = launch.environment.getOrDefault(name, "");
        String reading = launch.engine.name() + " takes only 1 or true for on";
        if (value.matches("(?i)off|no")) {
            launch.warn(
                    Finding.Kind.SETUP,
                    name + " is \"" + value + "\", which is not a value that it knows: " + reading + ". Write 0.");
        } else if (!value.matches("(?i)[01]|true|false|")) {
            throw new IllegalArgumentException(name + " is \"" + Text.oneLine(value, 40)
                    + "\", which would turn it off: " + reading + "; write 1 or 0");
        }
    }

    private static void requireMaster(LaunchBuilder launch, String name) {
        boolean isLeftOut = launch.engineVariable(VllmChanges.AITER).isEmpty();
        String needs = "it needs " + VllmChanges.AITER + "=1";
        if (isLeftOut && launch.inContainer) {
            if (launch.isOn(name) && !launch.ignores(name)) {
                launch.warn(
                        Finding.Kind.SETUP,
                        name + " may have no effect: " + needs + ", which only the image can have set.");
            }
        } else if (!launch.isOn(VllmChanges.AITER)) {
            if (launch.isOn(name)) {
                // On the side of an A/B that turns AITER off, this is what was meant.
                launch.ignore(name, isLeftOut, needs);
            } else {
                // The kernel is off as asked, so only a comparison needs to know.
                launch.dropped.add(name + "=" + launch.environment.get(name));
            }
        }
    }
}
