package dev.streamgauge.internal;

import org.jspecify.annotations.Nullable;

/**
 * A public class that keeps its whole state in one immutable record, its spec. The class checks arguments and documents
 * them, and the work is done elsewhere, on the spec. This base class is not API.
 */
public abstract class SpecHolder<S> {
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
