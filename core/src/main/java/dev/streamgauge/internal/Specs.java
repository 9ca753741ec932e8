package dev.streamgauge.internal;

import java.lang.reflect.Constructor;

/**
 * Converts between a public API class and the spec that it holds. It exists because a public accessor or constructor
 * would become API for ever, and Java has no other visibility that reaches from one package into another.
 */
public final class Specs {
    private Specs() {}

    public static <S> S of(SpecHolder<S> apiObject) {
        return apiObject.spec;
    }

    /** Calls the API class's hidden constructor, which {@code ArchitectureTest} requires of every such class. */
    public static <S extends Record, A extends SpecHolder<S>> A wrap(S spec, Class<A> apiClass) {
        try {
            Constructor<A> constructor = apiClass.getDeclaredConstructor(spec.getClass());
            constructor.setAccessible(true);
            return constructor.newInstance(spec);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
