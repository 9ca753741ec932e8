package dev.streamgauge.workload;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One turn of a chat. Immutable. */
public final class Message {
    private final String role;
    private final String content;

    private Message(String role, String content) {
        this.role = Checks.notBlank("role", role);
        this.content = requireNonNull(content, "content");
    }

    /** A turn in any role that the server's chat template knows, such as "system" or "assistant". */
    public static Message of(String role, String content) {
        return new Message(role, content);
    }

    /** A turn in the role "user". */
    public static Message user(String content) {
        return new Message("user", content);
    }

    /** Such as {@code system}, {@code user} or {@code assistant}. */
    public String role() {
        return role;
    }

    /** The text, before any chat template. */
    public String content() {
        return content;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Message that && role.equals(that.role) && content.equals(that.content);
    }

    @Override
    public int hashCode() {
        return Objects.hash(role, content);
    }

    @Override
    public String toString() {
        return role + ": " + content;
    }
}
