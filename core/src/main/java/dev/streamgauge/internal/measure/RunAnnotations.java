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

/** What a run learns besides its measurements, with secrets taken out. Any thread may add to it. */
public final class RunAnnotations {
    private static final int MAX_MESSAGE_LENGTH = 600;

    private static final int MAX_SECRETS = 1_000;

    private final Set<String> secretValues;
    private final Map<String, String> metadata = new LinkedHashMap<>();
    private final List<Supplier<Optional<Finding>>> findings = new ArrayList<>();

    private volatile Secrets secrets;
    private volatile Supplier<List<String>> changing = List::of;

    public RunAnnotations(List<String> secretValues) {
        this.secretValues = new HashSet<>(secretValues);
        this.secrets = new Secrets(secretValues);
    }

    /** A server that refuses a request may quote its body. */
    public synchronized void hideSecretsIn(Map<String, @Nullable Object> bodyFields) {
        Secrets.redact(bodyFields, value -> {
            if (secretValues.size() < MAX_SECRETS && secretValues.add(value)) {
                secrets = new Secrets(secretValues);
            }
        });
    }

    /** For secrets that come and go, such as keys that expire. */
    public void alsoHide(Supplier<List<String>> values) {
        changing = values;
    }

    private Secrets all() {
        List<String> more = changing.get();
        return more.isEmpty() ? secrets : new Secrets(Copies.joined(secrets.values(), more));
    }

    /** Makes other people's words safe to show and store. */
    public String clean(String text) {
        return Text.oneLine(all().scrub(text), MAX_MESSAGE_LENGTH);
    }

    public String scrub(String text) {
        return all().scrub(text);
    }

    /** For a model's own words, which a header's short value must not alter. */
    public Secrets longSecrets() {
        return all().longOnes();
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

    /** For a finding that depends on how the run goes. */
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
