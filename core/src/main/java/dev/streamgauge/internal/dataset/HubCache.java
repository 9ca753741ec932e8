package dev.streamgauge.internal.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.InputFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the models, datasets and access token that the Hugging Face libraries keep on this machine. It follows the same
 * environment variables as those libraries, including the one for offline mode. It also tells from a model's config or
 * name whether the model uses multi-head latent attention.
 */
public record HubCache(Map<String, String> environment) {
    private static final Pattern MODEL_NAME = Pattern.compile("\\w[\\w.-]*(/\\w[\\w.-]*)?");
    private static final Pattern VARIABLE = Pattern.compile("\\$\\w+|\\$\\{\\w+}");
    private static final Pattern LATENT_ATTENTION_NAME =
            Pattern.compile("(?i)(deepseek-(coder-)?(v[2-9]|r1)|kimi|glm-5)(?!.*distill|.*qwen)");

    public static boolean isModelName(String text) {
        return MODEL_NAME.matcher(text).matches();
    }

    public Path home() {
        return path("HF_HOME")
                .or(() -> path("XDG_CACHE_HOME")
                        .map(cache -> cache.toAbsolutePath().resolve("huggingface")))
                .orElse(Folders.userCache(environment).resolve("huggingface"));
    }

    /**
     * Reads a path from a variable. Like the Hub's library, it expands a leading tilde and then any variables that are
     * set.
     */
    private Optional<Path> path(String name) {
        String userHome = variable("HOME").orElse(System.getProperty("user.home"));
        return variable(name)
                .map(value -> value.replaceFirst("^~(?=/|$)", Matcher.quoteReplacement(userHome)))
                .map(value -> VARIABLE.matcher(value)
                        .replaceAll(use -> Matcher.quoteReplacement(
                                environment.getOrDefault(use.group().replaceAll("\\W", ""), use.group()))))
                .map(Path::of);
    }

    /** Returns the folder of models if a variable has moved it out of {@link #home}. */
    public Optional<Path> movedModels() {
        return path("HF_HUB_CACHE").or(() -> path("HUGGINGFACE_HUB_CACHE"));
    }

    public Path models() {
        return movedModels().orElse(home().resolve("hub"));
    }

    public Path tokenFile() {
        return path("HF_TOKEN_PATH").orElse(home().resolve("token"));
    }

    Optional<String> token() throws IOException {
        Optional<String> given = variable("HF_TOKEN").or(() -> variable("HUGGING_FACE_HUB_TOKEN"));
        return given.isEmpty() && Files.isReadable(tokenFile())
                ? Optional.of(Files.readString(tokenFile()).strip())
                : given;
    }

    public boolean isOffline() {
        return variable("HF_HUB_OFFLINE")
                .or(() -> variable("TRANSFORMERS_OFFLINE"))
                .orElse("")
                .matches("(?i)1|true|yes|on");
    }

    static String folderOf(String model) {
        return "models--" + model.replace("/", "--");
    }

    /** Finds a model's file at a branch, tag or commit, if the file has been downloaded. */
    public Optional<Path> find(String model, String revision, String file) throws IOException {
        return Optional.of(snapshot(folderOf(model), revision).resolve(file)).filter(Files::isRegularFile);
    }

    /** Finds the folder of a dataset's main branch, if any of the dataset has been downloaded. */
    public Optional<Path> findDataset(String name) throws IOException {
        return Optional.of(snapshot("datasets--" + name.replace("/", "--"), "main"))
                .filter(Files::isDirectory);
    }

    private Path snapshot(String repository, String revision) throws IOException {
        Path named = models().resolve(Path.of(repository, "refs", revision));
        return models().resolve(Path.of(
                repository,
                "snapshots",
                Files.isRegularFile(named) ? Files.readString(named).strip() : revision));
    }

    /**
     * Whether the model uses multi-head latent attention. The model's config decides if it is on this machine, and
     * otherwise the model's name does.
     */
    public boolean hasLatentAttention(String model) {
        try {
            Optional<Path> config = Optional.of(Path.of(model, "config.json")).filter(Files::isRegularFile);
            if (config.isEmpty() && isModelName(model)) {
                config = find(model, "main", "config.json");
            }
            if (config.isPresent()) {
                return InputFiles.text(config.get(), UTF_8).matches("(?s).*\"kv_lora_rank\"\\s*:\\s*\\d.*");
            }
        } catch (IOException unreadable) {
            // The engine will report what is wrong with the config.
        }
        return LATENT_ATTENTION_NAME.matcher(model).find();
    }

    Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    /** The generated {@code toString} would show the environment, which may hold secrets. */
    @Override
    public String toString() {
        return models().toString();
    }
}
