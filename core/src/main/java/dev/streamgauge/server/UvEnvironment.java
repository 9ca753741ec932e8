package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.deploy.UvLocation;
import java.util.List;

/**
 * A Python environment that uv makes on first use and that is then kept, under a key made of every setting here. The
 * result records what was installed. Immutable.
 */
public final class UvEnvironment extends Place {

    private final UvLocation site;

    UvEnvironment(UvLocation site) {
        super(site);
        this.site = site;
    }

    /** A version such as {@code 3.12}, or an interpreter's path. */
    public UvEnvironment python(String version) {
        return new UvEnvironment(new UvLocation(
                site.requirements(), List.of("--python", Checks.notBlank("python", version)), site.installArguments()));
    }

    /** A page or folder of more wheels. */
    public UvEnvironment findLinks(String location) {
        return installArgs("--find-links", Checks.notBlank("findLinks", location));
    }

    /** More arguments for {@code uv pip install}. */
    public UvEnvironment installArgs(String... arguments) {
        return new UvEnvironment(new UvLocation(
                site.requirements(), site.venvArguments(), Copies.joined(site.installArguments(), List.of(arguments))));
    }
}
