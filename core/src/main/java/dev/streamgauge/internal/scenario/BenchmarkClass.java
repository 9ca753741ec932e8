package dev.streamgauge.internal.scenario;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Benchmark;
import dev.streamgauge.bench.Fork;
import dev.streamgauge.bench.Measurement;
import dev.streamgauge.bench.Param;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.bench.Setup;
import dev.streamgauge.bench.TearDown;
import dev.streamgauge.bench.Warmup;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.server.RunningServer;
import java.lang.annotation.Annotation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a class with {@link Benchmark} methods into scenarios for a runner. An error names the member and the rule that it breaks. */
public final class BenchmarkClass {
    public record Declared(ScenarioSpec scenario, Counts counts) {}

    private final Class<?> type;
    private final List<Field> params;

    /** The instance that all points share; null if each point gets a new one. */
    private final @Nullable Object sharedInstance;

    public BenchmarkClass(Class<?> type, @Nullable Object sharedInstance) {
        this.type = type;
        this.sharedInstance = sharedInstance;
        this.params = members(Class::getDeclaredFields, Param.class);
        for (Field field : params) {
            boolean settable = (field.getModifiers() & (Modifier.FINAL | Modifier.STATIC)) == 0;
            require(settable, field, "a @Param field must not be final or static");
        }
    }

    public Stream<String> paramNames() {
        return params.stream().map(Field::getName);
    }

    /**
     * Returns a scenario for each method and combination of parameters. A method is called only if {@code wanted} accepts the point's name.
     */
    public List<Declared> scenarios(Map<String, List<String>> overrides, Predicate<String> wanted) {
        List<Method> benchmarks = methods(Benchmark.class);
        if (benchmarks.isEmpty()) {
            throw new IllegalArgumentException(type.getName() + " has no method with @" + Benchmark.class.getName()
                    + "; JMH's own annotation does not count");
        }
        List<Declared> declared = new ArrayList<>();
        for (Method method : benchmarks) {
            boolean fits = method.getParameterCount() == 0 && method.getReturnType() == Scenario.class;
            require(fits, method, "a @Benchmark method must take nothing and return a Scenario");
            String name = type.getSimpleName() + "." + method.getName();
            for (Map<String, String> values : combinations(overrides)) {
                if (wanted.test(PointData.nameOf(name, values))) {
                    ScenarioSpec scenario = Specs.of(scenario(method, name, values));
                    declared.add(new Declared(
                            scenario, counts(method, nameOf(method)).or(counts(type, type.getSimpleName()))));
                }
            }
        }
        return declared;
    }

    private List<Map<String, String>> combinations(Map<String, List<String>> overrides) {
        List<Map<String, String>> combinations = List.of(Map.of());
        for (Field field : params) {
            List<String> values = overrides.getOrDefault(field.getName(), declaredValues(field));
            require(!values.isEmpty(), field, "@Param needs values, unless the field is a boolean or an enum");
            combinations = Copies.combined(
                    combinations, field.getName(), values.stream().distinct().toList());
        }
        return combinations;
    }

    private static List<String> declaredValues(Field field) {
        List<String> given =
                List.of(requireNonNull(field.getAnnotation(Param.class)).value());
        return given.isEmpty() ? List.copyOf(choices(field).keySet()) : given;
    }

    private static Map<String, Object> choices(Field field) {
        Map<String, Object> choices = new LinkedHashMap<>();
        if (field.getType().isEnum()) {
            Arrays.stream(field.getType().getEnumConstants())
                    .forEach(constant -> choices.put(((Enum<?>) constant).name(), constant));
        } else if (field.getType() == boolean.class || field.getType() == Boolean.class) {
            Stream.of(false, true).forEach(value -> choices.put(value.toString(), value));
        }
        return choices;
    }

    private Scenario scenario(Method method, String name, Map<String, String> values) {
        Object instance = sharedInstance == null ? instantiate() : sharedInstance;
        setParams(instance, values);
        Scenario made;
        try {
            made = (Scenario) call(method, instance);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(Text.reason(e) + adviceOnUnsetFields(instance), e.getCause());
        }
        if (made == null) {
            throw ruleViolation(method, "it returned null, and must return a Scenario");
        }
        Scenario scenario = Specs.of(made).name().isEmpty() ? made.named(name) : made;
        for (Map.Entry<String, String> value : values.entrySet()) {
            scenario = scenario.param(value.getKey(), value.getValue());
        }
        if (sharedInstance != null && !params.isEmpty()) {
            scenario =
                    Specs.wrap(Specs.of(scenario).withBeforeTrial(() -> setParams(instance, values)), Scenario.class);
        }
        if (!methods(Setup.class).isEmpty()) {
            scenario = scenario.setUp(steps(Setup.class, instance));
        }
        if (!methods(TearDown.class).isEmpty()) {
            scenario = scenario.tearDown(steps(TearDown.class, instance));
        }
        return scenario;
    }

    /** A benchmark method is called before any set-up, and by default on an instance that no framework has filled in. */
    private String adviceOnUnsetFields(Object instance) {
        List<Field> others = Stream.of(type.getDeclaredFields())
                .filter(field ->
                        !params.contains(field) && (field.getModifiers() & (Modifier.FINAL | Modifier.STATIC)) == 0)
                .toList();
        String advice = "";
        if (!methods(Setup.class).isEmpty()) {
            advice =
                    ". A @Benchmark method is called before @Setup, so give an address that @Setup makes as Scenario.at(() -> endpoint, workload)";
        }
        if (!instance.equals(sharedInstance) && others.stream().anyMatch(field -> field.getAnnotations().length > 0)) {
            advice += ". Runner.of makes its own instance, into which nothing is injected; use Runner.on(this)";
        }
        return advice;
    }

    private void setParams(Object instance, Map<String, String> values) {
        for (Field field : params) {
            try {
                field.set(instance, parse(field, requireNonNull(values.get(field.getName()))));
            } catch (IllegalAccessException e) {
                throw new IllegalArgumentException(nameOf(field) + " cannot be set", e);
            }
        }
    }

    private Object instantiate() {
        try {
            return opened(type.getDeclaredConstructor()).newInstance();
        } catch (InvocationTargetException e) {
            throw new IllegalArgumentException(type.getName() + ": its constructor threw " + e.getCause(), e);
        } catch (ReflectiveOperationException e) {
            String rule = "must be concrete, not an inner class, and have a constructor with no parameters";
            throw new IllegalArgumentException(type.getName() + ": a benchmark class " + rule, e);
        }
    }

    private static Object parse(Field field, String text) {
        Map<String, Object> choices = choices(field);
        if (!choices.isEmpty()) {
            require(choices.containsKey(text), field, "the value \"" + text + "\" is not one of " + choices.keySet());
            return requireNonNull(choices.get(text));
        }
        String type = field.getType().getSimpleName();
        try {
            return switch (field.getType().getName()) {
                case "int", "java.lang.Integer" -> Integer.valueOf(text);
                case "long", "java.lang.Long" -> Long.valueOf(text);
                case "double", "java.lang.Double" -> Double.valueOf(text);
                case "java.lang.String" -> text;
                default ->
                    throw ruleViolation(field, "a @Param field must be an int, long, double, boolean, String or enum");
            };
        } catch (NumberFormatException e) {
            throw ruleViolation(field, "the value \"" + text + "\" is not a valid " + type);
        }
    }

    private Consumer<RunningServer> steps(Class<? extends Annotation> annotation, Object instance) {
        List<Method> steps = methods(annotation);
        String rule = "a @" + annotation.getSimpleName() + " method must take nothing or a RunningServer";
        List<List<Class<?>>> allowed = List.of(List.of(), List.of(RunningServer.class));
        steps.forEach(step -> require(allowed.contains(List.of(step.getParameterTypes())), step, rule));
        return server -> steps.forEach(
                step -> call(step, instance, step.getParameterCount() == 0 ? new Object[0] : new Object[] {server}));
    }

    private static @Nullable Object call(Method method, Object instance, Object... arguments) {
        try {
            return method.invoke(instance, arguments);
        } catch (ReflectiveOperationException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new IllegalArgumentException(nameOf(method) + " threw " + cause, cause);
        }
    }

    private static Counts counts(AnnotatedElement element, String name) {
        Fork fork = element.getAnnotation(Fork.class);
        Warmup warmup = element.getAnnotation(Warmup.class);
        Measurement runs = element.getAnnotation(Measurement.class);
        return new Counts(
                fork == null ? -1 : Checks.atLeast("@Fork on " + name, fork.value(), 1),
                warmup == null ? -1 : Checks.atLeast("@Warmup on " + name, warmup.iterations(), 0),
                runs == null ? -1 : Checks.atLeast("@Measurement on " + name, runs.iterations(), 1));
    }

    /** Returns the annotated methods sorted by name, since the JVM gives them in no fixed order. An override hides the inherited method. */
    private List<Method> methods(Class<? extends Annotation> annotation) {
        Map<String, Method> byName = new TreeMap<>();
        for (Method method : members(Class::getDeclaredMethods, annotation)) {
            String rule = "a @" + annotation.getSimpleName() + " method must be public";
            require(Modifier.isPublic(method.getModifiers()), method, rule);
            byName.putIfAbsent(method.getName() + Arrays.toString(method.getParameterTypes()), method);
        }
        return List.copyOf(byName.values());
    }

    private <M extends AccessibleObject> List<M> members(
            Function<Class<?>, M[]> declared, Class<? extends Annotation> annotation) {
        List<M> members = Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .flatMap(level -> Arrays.stream(declared.apply(level)))
                .filter(member -> member.isAnnotationPresent(annotation))
                .toList();
        members.forEach(BenchmarkClass::opened);
        return members;
    }

    private static <M extends AccessibleObject> M opened(M member) {
        Class<?> owner = ((Member) member).getDeclaringClass();
        if (!member.trySetAccessible()) {
            throw new IllegalArgumentException(owner.getName() + " is closed to Streamgauge; add \"opens "
                    + owner.getPackageName() + " to dev.streamgauge.core;\" to the module "
                    + owner.getModule().getName());
        }
        return member;
    }

    private static void require(boolean holds, Member member, String rule) {
        if (!holds) {
            throw ruleViolation(member, rule);
        }
    }

    private static IllegalArgumentException ruleViolation(Member member, String rule) {
        return new IllegalArgumentException(nameOf(member) + ": " + rule);
    }

    private static String nameOf(Member member) {
        return member.getDeclaringClass().getSimpleName() + "." + member.getName();
    }
}
