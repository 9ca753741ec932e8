package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects the metadata and findings of a run in progress. It also keeps track of the run's secrets, and redacts them
 * from outside text such as a server's error messages. Any thread may add to it.
 */
public final class RunAnnotations {
    private static final int MAX_MESSAGE_LENGTH = 600;

    private static final int MAX_SECRETS = 1_000;

    private final Set<String> secretValues;
    private final Map<String, String> metadata = new LinkedHashMap<>();
    private final List<Supplier<Optional<Finding>>> findings = new ArrayList<>();

    private volatile Secrets secrets;
    private volatile Supplier<List<String>> changingSecrets = List::of;

    public RunAnnotations(List<String> secretValues) {
        this.secretValues = new HashSet<>(secretValues);
        this.secrets = new Secrets(secretValues);
    }

    /** Remembers the secrets in these body fields, because a server that refuses a request may quote its body. */
    public synchronized void hideSecretsIn(Map<String, @Nullable Object> bodyFields) {
        Secrets.redact(bodyFields, value -> {
            if (secretValues.size() < MAX_SECRETS && secretValues.add(value)) {
                secrets = new Secrets(secretValues);
            }
        });
    }

    /** Sets the source of secrets that change during the run, such as keys that expire. */
    public void alsoHide(Supplier<List<String>> values) {
        changingSecrets = values;
    }

    private Secrets all() {
        List<String> more = changingSecrets.get();
        return more.isEmpty() ? secrets : new Secrets(Copies.joined(secrets.values(), more));
    }

    /**
     * Redacts text from outside, such as a server's error message, and shortens it to one line that is safe to show and
     * store.
     */
    public String clean(String text) {
        return Text.oneLine(all().scrub(text), MAX_MESSAGE_LENGTH);
    }

    public String scrub(String text) {
        return all().scrub(text);
    }

    /**
     * Returns the secrets to redact from a model's output. Short ones are left out, so that a header's short value does
     * not alter ordinary text.
     */
    public Secrets longSecrets() {
        return all().onlyLongValues();
    }

    public synchronized void put(String key, String value) {
        metadata.put(key, value);
    }

    public void add(Finding finding) {
        addLater(() -> Optional.of(finding));
    }

    public void warn(Finding.Kind kind, String message) {
        add(Finding.warning(kind, message));
    }

    /** Adds a finding that is computed when the findings are read, because it depends on how the run goes. */
    public synchronized void addLater(Supplier<Optional<Finding>> finding) {
        findings.add(finding);
    }

    public synchronized Map<String, String> metadata() {
        return new LinkedHashMap<>(metadata);
    }

    public synchronized List<Finding> findings() {
        return findings.stream().flatMap(finding -> finding.get().stream()).toList();
    }
}
