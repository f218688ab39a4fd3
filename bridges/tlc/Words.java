import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.IntValue;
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

    public static Value Low(Value word, Value width, Value signed) {
        long unused = 64 - number(width);
        long top = unused == 64 ? 0 : parse(word) << unused;
        return format(((BoolValue) signed).val ? top >> unused : top >>> unused);
    }

    public static Value OneOf(Value words) {
        Set<String> all = new TreeSet<>();
        Itf.elements(words).forEach(word -> all.addAll(choices(word)));
        return new StringValue(String.join("|", all));
    }

    public static Value Admits(Value allowed, Value word) {
        List<String> choices = choices(allowed);
        return choices.contains("unspecified") || choices.contains(text(word)) ? BoolValue.ValTrue : BoolValue.ValFalse;
    }

    public static Value Hex(Value high, Value shift, Value middle, Value low) {
        return format((number(high) << number(shift)) + (number(middle) << 12) + number(low));
    }

    private static List<String> choices(Value word) {
        return List.of(text(word).split("\\|"));
    }

    private static String text(Value word) {
        return ((StringValue) word).val.toString();
    }

    private static long parse(Value word) {
        String text = text(word);
        if (!text.startsWith("0x") || text.contains("|")) {
            throw new IllegalArgumentException("the call depends on a word that the model leaves open");
        }
        return Long.parseUnsignedLong(text.substring(2), 16);
    }

    private static Value format(long word) {
        return new StringValue("0x" + Long.toHexString(word));
    }

    private static long number(Value value) {
        return ((IntValue) value).val;
    }
}
