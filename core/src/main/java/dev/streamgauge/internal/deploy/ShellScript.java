package dev.streamgauge.internal.deploy;

import dev.streamgauge.internal.FoundSecret;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.internal.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Writes a {@link Command} as a POSIX shell script, for dry runs and for a result's metadata. It finds the secrets in
 * the command and replaces each with a reference to a shell variable.
 */
public final class ShellScript {

    private final Command command;
    /** Maps each secret to the name of the shell variable that replaces it. */
    private final Map<String, String> secrets = new LinkedHashMap<>();

    public ShellScript(Command command) {
        this.command = command;
        command.environment().forEach((name, value) -> {
            if (Secrets.isSecretName(name)) {
                addSecret(value, name);
            }
            findIn(value);
        });
        findInCommand(command.words());
        command.files().values().forEach(this::findIn);
        command.setup().forEach(this::findInCommand);
        command.workers().values().forEach(worker -> new ShellScript(worker).secrets.forEach(secrets::putIfAbsent));
    }

    private void findInCommand(List<String> words) {
        List<List<FoundSecret>> found = FoundSecret.inCommand(words);
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            found.get(i).forEach(secret -> addSecret(secret.valueIn(word), secret.name()));
        }
    }

    private void findIn(String text) {
        FoundSecret.in(text).forEach(secret -> addSecret(secret.valueIn(text), secret.name()));
    }

    /**
     * Registers a secret. A boolean or a small number is never treated as one, whatever its name, because redacting it
     * would also blank out other settings.
     */
    private void addSecret(String value, String name) {
        if (!value.matches("(?i)\\d{0,3}|true|false|null")) {
            String variable =
                    name.replaceFirst("^\\W+", "").toUpperCase(Locale.ROOT).replaceAll("\\W", "_");
            secrets.putIfAbsent(value, secrets.containsValue(variable) ? variable + "_" + secrets.size() : variable);
        }
    }

    public Secrets secrets() {
        return new Secrets(secrets.keySet());
    }

    public String write() {
        List<String> lines = new ArrayList<>();
        command.workers()
                .forEach((name, worker) -> lines.add(
                        "# " + name + "\n" + new ShellScript(worker).write().stripTrailing() + " &"));
        if (!command.workers().isEmpty()) {
            lines.add("# the router, once the workers are ready");
        }
        command.findings().stream()
                .filter(finding -> command.workers().values().stream()
                        .noneMatch(worker -> worker.findings().contains(finding)))
                .forEach(finding -> lines.add("# " + Text.oneLine(secrets().scrub(finding.message()), 400)));
        command.setup().forEach(words -> lines.add(line(words)));
        command.files().forEach((path, text) -> {
            lines.add("mkdir -p "
                    + quote(String.valueOf(Path.of(path).toAbsolutePath().getParent())));
            lines.add("printf %s " + quote(text) + " > " + quote(path));
        });
        // Variables are set through env, so that pasting the script does not change the user's shell.
        List<String> parts = new ArrayList<>();
        command.removed().forEach(name -> parts.add("-u " + quote(name)));
        command.environment().forEach((name, value) -> parts.add(ShellWords.quote(name) + "=" + quote(value)));
        parts.add(line(command.words()));
        lines.add((parts.size() > 1 ? "env " : "") + String.join(" \\\n    ", parts));
        return String.join("\n", lines) + "\n";
    }

    public String line(List<String> words) {
        return Text.join(" ", words, this::quote);
    }

    String quote(String word) {
        String secret = secrets.keySet().stream()
                .filter(value ->
                        value.length() < 4 ? word.equals(value) || word.endsWith("=" + value) : word.contains(value))
                .max(Comparator.comparingInt(String::length))
                .orElse(null);
        if (secret != null) {
            String before = word.substring(0, word.lastIndexOf(secret));
            String after = word.substring(before.length() + secret.length());
            return (before.isEmpty() ? "" : quote(before)) + "\"${" + secrets.get(secret) + ":?}\""
                    + (after.isEmpty() ? "" : quote(after));
        }
        return ShellWords.quote(word);
    }
}
