package dev.streamgauge.internal;

import org.jspecify.annotations.Nullable;

/**
 * The base of each public API class that keeps its whole state in one immutable record, called its spec. The API class
 * checks and documents arguments, and internal code does the work on the spec. This base class is not API.
 */
public abstract class SpecHolder<S> {
    static {
        // Every use of Streamgauge begins with one of the API classes.
        OptionalLibraries.readClassPath();
    }

    final S spec;

    protected SpecHolder(S spec) {
        this.spec = spec;
    }

    protected final S spec() {
        return spec;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SpecHolder<?> that && spec.equals(that.spec);
    }

    @Override
    public int hashCode() {
        return spec.hashCode();
    }
}
