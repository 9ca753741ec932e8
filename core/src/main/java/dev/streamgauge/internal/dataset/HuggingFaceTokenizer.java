package dev.streamgauge.internal.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.djl.huggingface.tokenizers.jni.LibUtils;
import ai.djl.huggingface.tokenizers.jni.TokenizersLibrary;
import ai.djl.util.Utils;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonToken;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.OptionalLibraries;
import dev.streamgauge.internal.Text;
import dev.streamgauge.workload.Tokenizer;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Implements {@link Tokenizer} for a {@code tokenizer.json} file. It calls Hugging Face's Rust library through the
 * binding of DJL, the Deep Java Library.
 */
public final class HuggingFaceTokenizer implements Tokenizer {
    private static final Cleaner CLEANER = Cleaner.create();

    private final String name;
    private final long handle;
    private final int vocabularySize;

    private HuggingFaceTokenizer(String name, long handle, int vocabularySize) {
        this.name = name;
        this.handle = handle;
        this.vocabularySize = vocabularySize;
    }

    /** Checks for the library first, so that no file is searched for or downloaded in vain. */
    public static Tokenizer load(String name, boolean mayAskHub) {
        OptionalLibraries.readClassPath();
        try {
            Class.forName(
                    "ai.djl.huggingface.tokenizers.jni.TokenizersLibrary",
                    false,
                    HuggingFaceTokenizer.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw lacksLibrary(name, e);
        }
        TokenizerFiles files = new TokenizerFiles(System.getenv());
        return open(mayAskHub ? files.find(name) : files.findOnThisMachine(name), name);
    }

    private static WorkloadException lacksLibrary(String name, Throwable cause) {
        return new WorkloadException(
                "Loading the tokenizer " + name + " needs ai.djl.huggingface:tokenizers:0.40.0; add that dependency",
                cause);
    }

    private static Tokenizer open(Path file, String name) {
        try {
            byte[] definition = Files.readAllBytes(file);
            int vocabularySize = countVocabulary(definition);
            long handle = Native.create(new String(definition, UTF_8));
            HuggingFaceTokenizer tokenizer = new HuggingFaceTokenizer(name, handle, vocabularySize);
            CLEANER.register(tokenizer, () -> TokenizersLibrary.LIB.deleteTokenizer(handle));
            return tokenizer;
        } catch (IOException e) {
            throw new WorkloadException(file + " is not a usable tokenizer.json: " + Json.problem(e), e);
        } catch (NoClassDefFoundError e) {
            throw lacksLibrary(name, e);
        } catch (WorkloadException e) {
            throw e;
        } catch (RuntimeException | LinkageError e) {
            throw new WorkloadException("Cannot load the tokenizer " + file + ": " + Text.reason(e), e);
        }
    }

    /**
     * Counts the vocabulary in the JSON, because the binding has no call for its size. The vocabulary is an object, or
     * a list for Unigram models.
     */
    private static int countVocabulary(byte[] definition) throws IOException {
        int entries = 0;
        try (JsonParser parser = Json.FACTORY.createParser(definition)) {
            JsonPointer vocabulary = JsonPointer.compile("/model/vocab");
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isStructStart() && parser.getParsingContext().getNestingDepth() == 3) {
                    boolean wanted = parser.getParsingContext().pathAsPointer().equals(vocabulary);
                    for (token = parser.nextToken(); !token.isStructEnd(); token = parser.nextToken()) {
                        entries += wanted && token != JsonToken.FIELD_NAME ? 1 : 0;
                        parser.skipChildren();
                    }
                }
            }
        }
        if (entries == 0) {
            throw new IOException("it has no \"model\" with a \"vocab\"");
        }
        return entries;
    }

    @Override
    public int[] encode(String text) {
        return encode(text, false);
    }

    private int[] encode(String text, boolean addSpecialTokens) {
        try {
            long encoding = TokenizersLibrary.LIB.encode(handle, text, addSpecialTokens);
            long[] ids = TokenizersLibrary.LIB.getTokenIds(encoding);
            TokenizersLibrary.LIB.deleteEncoding(encoding);
            return Arrays.stream(ids).mapToInt(Math::toIntExact).toArray();
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public String decode(int[] tokenIds) {
        try {
            return TokenizersLibrary.LIB.decode(
                    handle, Arrays.stream(tokenIds).asLongStream().toArray(), true);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public int vocabularySize() {
        return vocabularySize;
    }

    @Override
    public int addedTokens() {
        return encode("", true).length;
    }

    @Override
    public String name() {
        return name;
    }

    /** Calls the native binding directly, because DJL's own factory methods send telemetry. */
    private static final class Native {
        static long create(String definition) {
            System.setProperty("ai.djl.offline", "true");
            if (!Utils.isOfflineMode()) {
                throw new WorkloadException("DJL_OFFLINE is " + System.getenv("DJL_OFFLINE")
                        + ", which lets the tokenizer library use the network; unset it or set it to true");
            }
            LibUtils.checkStatus();
            long handle = TokenizersLibrary.LIB.createTokenizerFromString(definition);
            TokenizersLibrary.LIB.disableTruncation(handle);
            TokenizersLibrary.LIB.disablePadding(handle);
            return handle;
        }
    }
}
