package dev.streamgauge.workload;

import dev.streamgauge.internal.Checks;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One turn of a chat. Immutable. */
public final class Message {
    private final String role;
    private final String text;

    private Message(String role, String text) {
        this.role = Checks.notBlank("role", role);
        this.text = Checks.notNull("text", text);
    }

    /** A turn in any role that the server's chat template knows, such as "system" or "assistant". */
    public static Message of(String role, String text) {
        return new Message(role, text);
    }

    /** A turn in the role "user". */
    public static Message user(String text) {
        return new Message("user", text);
    }

    /** Such as {@code system}, {@code user} or {@code assistant}. */
    public String role() {
        return role;
    }

    /** The text, before any chat template. */
    public String text() {
        return text;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Message that && role.equals(that.role) && text.equals(that.text);
    }

    @Override
    public int hashCode() {
        return Objects.hash(role, text);
    }

    @Override
    public String toString() {
        return role + ": " + text;
    }
}
