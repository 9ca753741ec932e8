package dev.streamgauge.internal;

import java.util.regex.Pattern;

/** Decides from the name of a variable, flag, field or URL parameter whether its value is a secret. */
final class SecretNames {
    private static final Pattern SURELY_SECRET = Pattern.compile(
            "(?i).*(secret|passw|passphrase|passkey|credential|authorization|cookie|webhook|(api|access|account|private)[-_]?key).*");
    private static final Pattern SECRET = Pattern.compile(SURELY_SECRET.pattern()
            + "|(.*[-_.])?(key|auth|bearer)|.*token|.+_(pwd|pat)|(?!VLLM_|SGLANG_|TORCH)(?-i:.+_PASS)");

    /**
     * Matches names that only look secret, such as a model's special tokens and cache keys. The words of the name must
     * be separated, as by underscores.
     */
    private static final Pattern HARMLESS = Pattern.compile(
            "(?i)(.*[-_.])?((bos|eos|eot|pad|unk|sep|cls|mask|stop|start|end|first|last|next|per|max|min|new|special|think|image)[-_]?token"
                    + "|(cache|routing|partition|sort|input|output|prompt)[-_]key)");

    /**
     * A secret in a URL's query can have any name, such as {@code code} or {@code sig}. So every parameter that is not
     * listed here is treated as a secret.
     */
    private static final Pattern HARMLESS_IN_A_QUERY =
            Pattern.compile("(?i)(api[-_]?)?version|model|deployment|alt|stream|beta|format");

    private SecretNames() {}

    static boolean isSecret(String name) {
        return SECRET.matcher(name).matches()
                && (isSurelySecret(name)
                        || !HARMLESS.matcher(name.replaceAll("(?<=[a-z])(?=[A-Z])", "_"))
                                .matches());
    }

    static boolean isSurelySecret(String name) {
        return SURELY_SECRET.matcher(name).matches();
    }

    static boolean isSecretInQuery(String name) {
        return !HARMLESS_IN_A_QUERY.matcher(name).matches();
    }
}
