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

/** Writes a plan for a shell, and knows which of its words are secrets. */
public final class ShellScript {

    private final Command plan;
    /** Each secret, and the variable that stands for it. */
    private final Map<String, String> secrets = new LinkedHashMap<>();

    public ShellScript(Command plan) {
        this.plan = plan;
        plan.environment().forEach((name, value) -> {
            if (Secrets.isSecretName(name)) {
                hide(value, name);
            }
            findIn(value);
        });
        findInCommand(plan.words());
        plan.files().values().forEach(this::findIn);
        plan.setup().forEach(this::findInCommand);
    }

    private void findInCommand(List<String> command) {
        List<List<FoundSecret>> found = FoundSecret.inCommand(command);
        for (int i = 0; i < command.size(); i++) {
            String word = command.get(i);
            found.get(i).forEach(secret -> hide(secret.valueIn(word), secret.name()));
        }
    }

    private void findIn(String text) {
        FoundSecret.in(text).forEach(secret -> hide(secret.valueIn(text), secret.name()));
    }

    /** A switch or a count is no secret, whatever it is called, and would blank out other settings. */
    private void hide(String value, String name) {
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
        plan.findings()
                .forEach(finding -> lines.add("# " + Text.oneLine(secrets().scrub(finding.message()), 400)));
        plan.setup().forEach(command -> lines.add(line(command)));
        plan.files().forEach((path, text) -> {
            lines.add("mkdir -p "
                    + quote(String.valueOf(Path.of(path).toAbsolutePath().getParent())));
            lines.add("printf %s " + quote(text) + " > " + quote(path));
        });
        // Through env, so that pasting this leaves the user's shell as it was.
        List<String> parts = new ArrayList<>();
        plan.removed().forEach(name -> parts.add("-u " + quote(name)));
        plan.environment().forEach((name, value) -> parts.add(ShellWords.quote(name) + "=" + quote(value)));
        parts.add(line(plan.words()));
        lines.add((parts.size() > 1 ? "env " : "") + String.join(" \\\n    ", parts));
        return String.join("\n", lines) + "\n";
    }

    public String line(List<String> command) {
        return Text.join(" ", command, this::quote);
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
