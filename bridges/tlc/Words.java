import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.FcnRcdValue;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.IntervalValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.Value;

/** TLC's overrides for Words.tla: 64-bit arithmetic on hex strings. */
public final class Words {
    private Words() {}

    public static Value Bits(Value word, Value low, Value width) {
        long bits = parse(word) >>> number(low);
        return IntValue.gen(Math.toIntExact(bits & ((1L << number(width)) - 1)));
    }

    public static Value And(Value word, Value mask) {
        return format(parse(word) & parse(mask));
    }

    public static Value Or(Value words) {
        return format(Itf.elements(words).stream().mapToLong(Words::parse).reduce(0, (a, b) -> a | b));
    }

    public static Value Low(Value word, Value width, Value signed) {
        long unused = 64 - number(width);
        return eachChoice(word, choice -> {
            int start = choice.indexOf(':') + 1;
            if (!choice.startsWith("0x", start)) {
                return choice;
            }
            long top = unused == 64 ? 0 : parse(choice.substring(start)) << unused;
            return choice.substring(0, start) + hex(((BoolValue) signed).val ? top >> unused : top >>> unused);
        });
    }

    public static Value OneOf(Value words) {
        Set<String> all = new TreeSet<>();
        Itf.elements(words).forEach(word -> all.addAll(choices(word)));
        return new StringValue(String.join("|", all));
    }

    public static Value Masked(Value word, Value mask) {
        return parse(mask) == -1 ? word : new StringValue("&" + text(mask) + "=" + hex(parse(word) & parse(mask)));
    }

    public static Value PartOf(Value name, Value n) {
        return new StringValue(text(name) + "." + n);
    }

    public static Value Recalls(Value word, Value old) {
        if (!isKnown(text(old))) {
            return BoolValue.ValFalse;
        }
        long seen = parse(word);
        long changed = seen ^ parse(old);
        boolean hasOwnByte = false;
        for (long place = 0xff; place != 0; place <<= 8) {
            hasOwnByte |= (seen & place) != 0 && (changed & place) != 0;
        }
        boolean hasHalf = ((int) seen != 0 && (int) changed == 0) || (seen >>> 32 != 0 && changed >>> 32 == 0);
        return hasHalf || !hasOwnByte ? BoolValue.ValTrue : BoolValue.ValFalse;
    }

    public static Value Excused(Value allowance, Value word) {
        return eachChoice(word, choice -> choice.contains(":") ? choice : text(allowance) + ":" + choice);
    }

    public static Value Excuse(Value allowed, Value word) {
        String seen = text(word);
        String excuse = "never";
        for (String choice : choices(allowed)) {
            int colon = choice.indexOf(':');
            String value = choice.substring(colon + 1);
            boolean isMasked = value.startsWith("&") && isKnown(seen) && agrees(parse(seen), value.substring(1).split("="));
            if (isMasked || value.equals("unspecified") || value.equals(seen)) {
                if (colon < 0) {
                    return new StringValue("");
                }
                excuse = choice.substring(0, colon);
            }
        }
        return new StringValue(excuse);
    }

    public static Value IsKnown(Value word) {
        return isKnown(text(word)) ? BoolValue.ValTrue : BoolValue.ValFalse;
    }

    public static Value Sha(Value algorithm, Value size, Value words) throws NoSuchAlgorithmException {
        ByteBuffer block = ByteBuffer.allocate((int) number(size)).order(ByteOrder.LITTLE_ENDIAN);
        FcnRcdValue given = (FcnRcdValue) words.toFcnRcd();
        for (int i = 0; i < given.values.length; i++) {
            if (!isKnown(text(given.values[i]))) {
                return FcnRcdValue.EmptyFcn;
            }
            block.putLong((int) number(Itf.key(given, i)), parse(given.values[i]));
        }
        byte[] digest = MessageDigest.getInstance(number(algorithm) == 0 ? "SHA-256" : "SHA-512").digest(block.array());
        ByteBuffer padded = ByteBuffer.wrap(Arrays.copyOf(digest, 64)).order(ByteOrder.LITTLE_ENDIAN);
        Value[] result = new Value[8];
        Arrays.setAll(result, n -> format(padded.getLong(8 * n)));
        return new FcnRcdValue(new IntervalValue(0, 7), result);
    }

    public static Value Hex(Value high, Value shift, Value middle, Value low) {
        return format((number(high) << number(shift)) + (number(middle) << 12) + number(low));
    }

    private static boolean agrees(long seen, String[] maskAndValue) {
        return (seen & parse(maskAndValue[0])) == parse(maskAndValue[1]);
    }

    private static List<String> choices(Value word) {
        return List.of(text(word).split("\\|"));
    }

    private static String text(Value word) {
        return ((StringValue) word).val.toString();
    }

    private static Value eachChoice(Value word, UnaryOperator<String> change) {
        return new StringValue(String.join("|", new TreeSet<>(choices(word).stream().map(change).collect(Collectors.toSet()))));
    }

    private static boolean isKnown(String word) {
        return word.startsWith("0x") && !word.contains("|");
    }

    private static long parse(Value word) {
        return parse(text(word));
    }

    private static long parse(String word) {
        if (!isKnown(word)) {
            throw new IllegalArgumentException("the call depends on a word that the model leaves open");
        }
        return Long.parseUnsignedLong(word.substring(2), 16);
    }

    private static String hex(long word) {
        return "0x" + Long.toHexString(word);
    }

    private static Value format(long word) {
        return new StringValue(hex(word));
    }

    private static long number(Value value) {
        return ((IntValue) value).val;
    }
}
