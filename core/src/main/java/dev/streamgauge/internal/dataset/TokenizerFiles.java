package dev.streamgauge.internal.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.internal.AtomicFile;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the {@code tokenizer.json} for {@link HuggingFaceTokenizer}. It looks at a path, in the Hugging Face cache, in
 * Streamgauge's own cache and on the Hub. It checks a download and saves it in Streamgauge's cache, and downloads it
 * again when the Hub's copy has changed.
 */
public final class TokenizerFiles {
    private static final String FILE = "tokenizer.json";
    private static final Pattern NAME_AND_REVISION = Pattern.compile("([^@]+)(?:@(\\w[\\w.-]*(?:/\\w[\\w.-]*)*))?");

    private final HubCache hub;

    public TokenizerFiles(Map<String, String> environment) {
        this.hub = new HubCache(environment);
    }

    /** A name on the Hub may end in {@code @revision}. */
    public Path find(String name) {
        return find(name, true);
    }

    /** Looks only at a path and in the Hugging Face cache, so the name is never sent over the network. */
    Path findOnThisMachine(String name) {
        return find(name, false);
    }

    private Path find(String name, boolean mayAskHub) {
        Path path = Path.of(Checks.notBlank("tokenizer", name));
        Path local = Files.isDirectory(path) ? path.resolve(FILE) : path;
        if (Files.isRegularFile(local)) {
            return local;
        }
        if (Files.isDirectory(path)) {
            throw notFound(name, "that folder has no " + FILE);
        }
        Matcher parts = NAME_AND_REVISION.matcher(name);
        if (!parts.matches() || !HubCache.isModelName(parts.group(1)) || name.endsWith(".json")) {
            throw notFound(name, "there is no such file or folder");
        }
        try {
            String revision = Objects.requireNonNullElse(parts.group(2), "main");
            Optional<Path> cached = hub.find(parts.group(1), revision, FILE);
            if (cached.isEmpty() && !mayAskHub) {
                throw new NotFound(
                        "it is not a path or in the cache, and the Hub is asked only about a name that you give as the model or tokenizer");
            }
            return cached.isPresent() ? cached.get() : fromHub(parts.group(1), revision);
        } catch (HubClient.Refused | NotFound e) {
            throw notFound(name, Text.reason(e));
        } catch (IOException | IllegalArgumentException e) {
            throw notFound(name, "fetching it from the Hub failed: " + Text.reason(e));
        }
    }

    private Path fromHub(String model, String revision) throws IOException {
        Path folder = Folders.cache(hub.environment()).resolve("tokenizers").resolve(HubCache.folderOf(model));
        Path cachedFile = (revision.equals("main") ? folder : folder.resolve(revision)).resolve(FILE);
        boolean isCached = Files.isRegularFile(cachedFile);
        if (isCached && (hub.isOffline() || revision.matches("\\p{XDigit}{40}"))) {
            return cachedFile;
        }
        if (hub.isOffline()) {
            throw new NotFound("it is not a path or in the cache, and HF_HUB_OFFLINE is set");
        }
        try {
            download(model, revision, cachedFile);
        } catch (IOException e) {
            // The Hub cannot say whether the file has changed, so any cached copy is used.
            if (!isCached) {
                throw e;
            }
        }
        return cachedFile;
    }

    /**
     * Replaces the cached copy unless the Hub says that its ETag is still current, because a branch or a tag can move.
     */
    private void download(String model, String revision, Path file) throws IOException {
        Path tagFile = file.resolveSibling(FILE + ".etag");
        String cachedTag =
                Files.isRegularFile(file) && Files.isRegularFile(tagFile) ? InputFiles.text(tagFile, UTF_8) : "";
        HubClient.Download changed = new HubClient(hub)
                .fetchIfChanged(model, revision, FILE, cachedTag)
                .orElse(null);
        if (changed == null) {
            return;
        }
        byte[] body = changed.body();
        // A truncated download or a proxy's login page must not get into the cache.
        try (JsonParser parser = Json.FACTORY.createParser(body)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new IOException("the reply is not a JSON object");
            }
            parser.skipChildren();
        } catch (JsonProcessingException e) {
            throw new IOException("the reply is not whole JSON", e);
        }
        AtomicFile.write(file, out -> out.write(body));
        AtomicFile.writeText(tagFile, changed.entityTag());
    }

    /** Says what was wrong without the advice, for a caller that has other places to look. */
    public static final class NotFound extends IOException {
        private static final long serialVersionUID = 1;

        NotFound(String message) {
            super(message);
        }
    }

    private static WorkloadException notFound(String name, String reason) {
        NotFound cause = new NotFound("Cannot find the tokenizer " + name + ": " + reason);
        return new WorkloadException(
                cause.getMessage() + ". Name a tokenizer.json, its folder, or a model on the Hugging Face Hub", cause);
    }
}
