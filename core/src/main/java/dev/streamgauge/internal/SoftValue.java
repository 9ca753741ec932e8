package dev.streamgauge.internal;

import java.lang.ref.SoftReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Computes a value on first use and caches it. The garbage collector may drop the value when memory is short, and it is
 * then computed again.
 */
public final class SoftValue<T> implements Supplier<T> {
    private final Supplier<T> factory;
    private SoftReference<@Nullable T> value = new SoftReference<>(null);

    public SoftValue(Supplier<T> factory) {
        this.factory = factory;
    }

    @Override
    public synchronized T get() {
        T cached = value.get();
        if (cached == null) {
            cached = factory.get();
            value = new SoftReference<>(cached);
        }
        return cached;
    }
}
