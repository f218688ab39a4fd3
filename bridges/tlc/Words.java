import tlc2.value.impl.IntValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.Value;

/** TLC's overrides for Words.tla: 64-bit arithmetic on hex strings. */
public final class Words {
    private Words() {}

    public static Value Bits(Value word, Value low, Value width) {
        String text = ((StringValue) word).val.toString();
        if (!text.startsWith("0x")) {
            throw new IllegalArgumentException("the call depends on a word that is " + text);
        }
        long bits = Long.parseUnsignedLong(text.substring(2), 16) >>> number(low);
        return IntValue.gen(Math.toIntExact(bits & ((1L << number(width)) - 1)));
    }

    public static Value Hex(Value high, Value shift, Value middle, Value low) {
        long word = (number(high) << number(shift)) + (number(middle) << 12) + number(low);
        return new StringValue("0x" + Long.toHexString(word));
    }

    private static long number(Value value) {
        return ((IntValue) value).val;
    }
}
