package dev.streamgauge.load;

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

/** What a run learns besides its measurements, with secrets taken out. Any thread may add to it. */
final class Notes {
    private static final int MAX_MESSAGE_LENGTH = 600;

    private static final int MAX_SECRETS = 1_000;

    private final Set<String> secretValues;
    private final Map<String, String> metadata = new LinkedHashMap<>();
    private final List<Supplier<Optional<Finding>>> findings = new ArrayList<>();

    private volatile Secrets secrets;

    Notes(List<String> secretValues) {
        this.secretValues = new HashSet<>(secretValues);
        this.secrets = new Secrets(secretValues);
    }

    /** A server that refuses a request may quote its body. */
    synchronized void hideSecretsIn(Map<String, @Nullable Object> bodyFields) {
        Secrets.redact(bodyFields, value -> {
            if (secretValues.size() < MAX_SECRETS && secretValues.add(value)) {
                secrets = new Secrets(secretValues);
            }
        });
    }

    /** Makes other people's words safe to show and store. */
    String clean(String text) {
        return Text.oneLine(secrets.scrub(text), MAX_MESSAGE_LENGTH);
    }

    String scrub(String text) {
        return secrets.scrub(text);
    }

    /** For a model's own words, which a header's short value must not alter. */
    Secrets longSecrets() {
        return secrets.longOnes();
    }

    synchronized void put(String key, String value) {
        metadata.put(key, value);
    }

    void add(Finding finding) {
        addLater(() -> Optional.of(finding));
    }

    /** For a finding that depends on how the run goes. */
    synchronized void addLater(Supplier<Optional<Finding>> finding) {
        findings.add(finding);
    }

    synchronized Map<String, String> metadata() {
        return new LinkedHashMap<>(metadata);
    }

    synchronized List<Finding> findings() {
        return findings.stream().flatMap(finding -> finding.get().stream()).toList();
    }
}
