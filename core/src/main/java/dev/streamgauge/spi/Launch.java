package dev.streamgauge.spi;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The command of one server while it is being put together. The {@link Engine} writes it, and then the {@link GpuPlatform} amends it.
 * Flags are read as Python's argparse reads them: with a space or an equals sign, with dashes or underscores, and the last one wins.
 * Streamgauge implements this, and may add methods.
 */
public interface Launch {
    /** What messages call the engine. */
    String engineName();

    /** The model as an argument. A local one is mounted if the server runs in a container. */
    String model();

    /** The address that the server must listen on. */
    String host();

    /** The port that the server must listen on. */
    int port();

    /** The words that follow the program. Changes to this list change the command. */
    List<String> arguments();

    /** Whether the arguments have any of these spellings of a flag. */
    boolean hasFlag(String... spellings);

    /** The value of a flag; empty if it is absent or has none. */
    Optional<String> flagValue(String... spellings);

    /** The value of a flag as a number above 0, which may end in k or K; empty if it is absent or is something else. */
    OptionalInt flagNumber(String... spellings);

    /** Adds a flag with these values, in place of any earlier use of it. */
    void setFlag(String flag, Object... values);

    /** The user's options, as plain JSON values, for an engine that {@link Engine#takesOptions takes them}. */
    Map<String, @Nullable Object> options();

    /** Has a file written before the server starts, and returns its path, which a container can read too. */
    String addFile(String name, String text);

    /** The variables that are set for the server. Changes to this map change the command. */
    Map<String, String> environment();

    /** Every variable that the process will have, those that it inherits included. */
    Map<String, String> processEnvironment();

    /** Keeps a variable from the server, if this machine or the user has set it. */
    void unset(String name);

    /** Keeps a variable from the server, and has the plan's script do so on any machine. */
    void unsetEverywhere(String name);

    /** How many GPUs the server needs; 0 if it takes all that it can see. */
    int gpus();

    /** Has workloads with longer prompts refused before the server starts. The reason is a clause that says how to lift the limit. */
    void limitPrompts(int tokens, String reason);

    /** Chooses AITER's kernels by vLLM's variables, which the engine spells in its own way. */
    void useAiter(Map<String, String> switches);

    /** Adds a warning to the plan, and to every result from this server. */
    void warn(String message);

    /** Reports a variable that will have no effect, so that a comparison in which only it differs is refused. */
    void ignore(String variable, boolean isWarning, String reason);
}
