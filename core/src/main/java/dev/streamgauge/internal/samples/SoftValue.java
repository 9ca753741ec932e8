package dev.streamgauge.internal.samples;

import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Computes a value on first use and caches it. The garbage collector may drop the value when memory is short, and it is
 * then computed again.
 */
public final class SoftValue<T> implements Supplier<T> {
    private final Supplier<T> factory;
    private final Function<T, Reference<@Nullable T>> holding;
    private Reference<@Nullable T> value = new WeakReference<>(null);

    public SoftValue(Supplier<T> factory) {
        this(factory, SoftReference::new);
    }

    private SoftValue(Supplier<T> factory, Function<T, Reference<@Nullable T>> holding) {
        this.factory = factory;
        this.holding = holding;
    }

    /** Makes a value that is dropped at the next collection, for one that is used in a short burst. */
    public static <T> SoftValue<T> weak(Supplier<T> factory) {
        return new SoftValue<>(factory, WeakReference::new);
    }

    @Override
    public synchronized T get() {
        T cached = value.get();
        if (cached == null) {
            cached = factory.get();
            value = holding.apply(cached);
        }
        return cached;
    }
}
