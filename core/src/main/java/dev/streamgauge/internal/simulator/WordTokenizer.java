package dev.streamgauge.internal.simulator;

import java.util.regex.Pattern;

/** Tokenizes text for the simulator. A token is a word, and each id stands for a made-up word of three syllables. */
final class WordTokenizer {
    private static final String CONSONANTS = "bklmrst";
    private static final String VOWELS = "aeiou";
    private static final int SYLLABLES = CONSONANTS.length() * VOWELS.length();
    private static final int VOCABULARY = SYLLABLES * SYLLABLES * SYLLABLES;
    private static final Pattern SPACE = Pattern.compile("\\s+");

    /** Every reply is the same words, which repeat after this many. */
    static final int REPLY_CYCLE = 64;

    private WordTokenizer() {}

    static int idInReply(int position) {
        return position % REPLY_CYCLE * 661;
    }

    static int count(String text) {
        int words = 0;
        for (int i = 0; i < text.length(); i++) {
            words += text.charAt(i) > ' ' && (i == 0 || text.charAt(i - 1) <= ' ') ? 1 : 0;
        }
        return words;
    }

    static int[] encode(String text) {
        return SPACE.splitAsStream(text)
                .filter(word -> !word.isEmpty())
                .mapToInt(WordTokenizer::idOf)
                .toArray();
    }

    /** A word from outside the vocabulary gets some id within it. */
    private static int idOf(String word) {
        int id = 0;
        for (int i = 0; i < 6; i += 2) {
            int consonant = word.length() == 6 ? CONSONANTS.indexOf(word.charAt(i)) : -1;
            int vowel = word.length() == 6 ? VOWELS.indexOf(word.charAt(i + 1)) : -1;
            if (consonant < 0 || vowel < 0) {
                return Math.floorMod(word.hashCode(), VOCABULARY);
            }
            id = id * SYLLABLES + consonant * VOWELS.length() + vowel;
        }
        return id;
    }

    static String word(int id) {
        char[] word = new char[6];
        int rest = Math.floorMod(id, VOCABULARY);
        for (int i = 4; i >= 0; i -= 2) {
            word[i] = CONSONANTS.charAt(rest % SYLLABLES / VOWELS.length());
            word[i + 1] = VOWELS.charAt(rest % VOWELS.length());
            rest /= SYLLABLES;
        }
        return new String(word);
    }
}
