package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.deploy.UvLocation;
import java.util.List;

/**
 * Runs an engine in a Python environment that uv creates on first use. The environment is cached under a key made of
 * every setting here, and the result records what was installed. Immutable.
 */
public final class UvEnvironment extends Place {

    private final UvLocation uv;

    UvEnvironment(UvLocation uv) {
        super(uv);
        this.uv = uv;
    }

    /** A version such as {@code 3.12}, or an interpreter's path. */
    public UvEnvironment python(String version) {
        return new UvEnvironment(new UvLocation(
                uv.requirements(), List.of("--python", Checks.notBlank("python", version)), uv.installArguments()));
    }

    /** A page or folder of more wheels. */
    public UvEnvironment findLinks(String location) {
        return installArgs("--find-links", Checks.notBlank("findLinks", location));
    }

    /** More arguments for {@code uv pip install}. */
    public UvEnvironment installArgs(String... arguments) {
        return new UvEnvironment(new UvLocation(
                uv.requirements(), uv.venvArguments(), Copies.joined(uv.installArguments(), List.of(arguments))));
    }
}
