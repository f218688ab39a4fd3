import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The primitives of Words.tla, which says what each means: 64-bit arithmetic on hex strings. */
final class WordOperators {
    private WordOperators() {}

    /** Null if there is none of this name. */
    static Function<Datum[], Datum> named(String name) {
        switch (name) {
            case "Bits":
                return x -> Datum.Num.of(parse(x[0]) >>> x[1].number() & ((1L << x[2].number()) - 1));
            case "Hex":
                return x -> format(((long) x[0].number() << x[1].number()) + ((long) x[2].number() << 12) + x[3].number());
            case "And":
                return x -> format(parse(x[0]) & parse(x[1]));
            case "Or":
                return x -> format(Arrays.stream(x[0].items()).mapToLong(WordOperators::parse).reduce(0, (a, b) -> a | b));
            case "Low":
                return x -> eachChoice(x[0], choice -> low(choice, x[1].number(), x[2].truth()));
            case "OneOf":
                return x -> oneOf(x[0].items());
            case "Masked":
                return x -> parse(x[1]) == -1 ? x[0] : Datum.Word.passing("&" + x[1].text() + "=" + hex(parse(x[0]) & parse(x[1])));
            case "PartOf":
                return x -> Datum.Word.passing(x[0].text() + "." + x[1].number());
            case "Recalls":
                return x -> Datum.Word.of(isKnown(x[1].text()) && recalls(parse(x[0]), parse(x[1])));
            case "Excused":
                return x -> eachChoice(x[1], choice -> choice.contains(":") ? choice : x[0].text() + ":" + choice);
            case "Excuse":
                return x -> Datum.Word.passing(excuse(x[0].text(), x[1].text()));
            case "IsKnown":
                return x -> Datum.Word.of(isKnown(x[0].text()));
            case "Sha":
                return x -> sha(new String[] {"SHA-256", "SHA-512", "SHA-384"}[x[0].number()], x[1].number(), x[2].mapping());
            default:
                return null;
        }
    }

    private static String low(String choice, int width, boolean isSigned) {
        int start = choice.indexOf(':') + 1;
        if (!choice.startsWith("0x", start)) {
            return choice;
        }
        int unused = 64 - width;
        long top = unused == 64 ? 0 : parse(choice.substring(start)) << unused;
        return choice.substring(0, start) + hex(isSigned ? top >> unused : top >>> unused);
    }

    private static Datum oneOf(Datum[] words) {
        Set<String> all = new TreeSet<>();
        for (Datum word : words) {
            all.addAll(Arrays.asList(choices(word.text())));
        }
        return Datum.Word.passing(String.join("|", all));
    }

    private static boolean recalls(long seen, long old) {
        long changed = seen ^ old;
        boolean hasOwnByte = false;
        for (long place = 0xff; place != 0; place <<= 8) {
            hasOwnByte |= (seen & place) != 0 && (changed & place) != 0;
        }
        boolean hasHalf = ((int) seen != 0 && (int) changed == 0) || (seen >>> 32 != 0 && changed >>> 32 == 0);
        return hasHalf || !hasOwnByte;
    }

    private static String excuse(String allowed, String seen) {
        String excuse = "never";
        for (String choice : choices(allowed)) {
            int colon = choice.indexOf(':');
            String value = choice.substring(colon + 1);
            boolean isMasked = value.startsWith("&") && isKnown(seen) && agrees(parse(seen), value.substring(1).split("="));
            if (isMasked || value.equals("unspecified") || value.equals(seen)) {
                if (colon < 0) {
                    return "";
                }
                excuse = choice.substring(0, colon);
            }
        }
        return excuse;
    }

    private static Datum sha(String algorithm, int size, Datum.Mapping words) {
        ByteBuffer block = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < words.keys.length; i++) {
            if (!isKnown(words.values[i].text())) {
                return Datum.Mapping.EMPTY;
            }
            block.putLong(words.keys[i].number(), parse(words.values[i]));
        }
        byte[] digest;
        try {
            digest = MessageDigest.getInstance(algorithm).digest(block.array());
        } catch (NoSuchAlgorithmException missing) {
            throw new IllegalStateException(missing);
        }
        ByteBuffer padded = ByteBuffer.wrap(Arrays.copyOf(digest, 64)).order(ByteOrder.LITTLE_ENDIAN);
        Datum[] indexes = new Datum[8];
        Datum[] result = new Datum[8];
        Arrays.setAll(indexes, Datum.Num::of);
        Arrays.setAll(result, n -> format(padded.getLong(8 * n)));
        return new Datum.Mapping(indexes, result);
    }

    private static boolean agrees(long seen, String[] maskAndValue) {
        return (seen & parse(maskAndValue[0])) == parse(maskAndValue[1]);
    }

    private static String[] choices(String word) {
        return word.split("\\|");
    }

    private static Datum eachChoice(Datum word, UnaryOperator<String> change) {
        Set<String> changed = new TreeSet<>();
        for (String choice : choices(word.text())) {
            changed.add(change.apply(choice));
        }
        return Datum.Word.passing(String.join("|", changed));
    }

    private static boolean isKnown(String word) {
        return word.startsWith("0x") && word.indexOf('|') < 0;
    }

    private static long parse(Datum word) {
        return parse(word.text());
    }

    private static long parse(String word) {
        if (!isKnown(word)) {
            throw new Datum.NoValue("the call depends on a word that the model leaves open");
        }
        return Long.parseUnsignedLong(word, 2, word.length(), 16);
    }

    private static String hex(long word) {
        return "0x" + Long.toHexString(word);
    }

    private static Datum format(long word) {
        return Datum.Word.passing(hex(word));
    }
}
