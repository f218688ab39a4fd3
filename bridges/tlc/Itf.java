import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import tlc2.tool.TLCState;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.Enumerable;
import tlc2.value.impl.FcnRcdValue;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.ModelValue;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.TupleValue;
import tlc2.value.impl.Value;

/** Writes TLC's values as ITF, but with plain JSON integers. Model values become strings. */
final class Itf {
    private Itf() {}

    static String encode(Value value) {
        if (value instanceof IntValue) {
            return value.toString();
        }
        if (value instanceof BoolValue) {
            return String.valueOf(((BoolValue) value).val);
        }
        if (value instanceof StringValue) {
            return quote(((StringValue) value).val.toString());
        }
        if (value instanceof ModelValue) {
            return quote(value.toString());
        }
        if (value instanceof TupleValue) {
            return array(List.of(((TupleValue) value).elems));
        }
        if (value instanceof RecordValue) {
            RecordValue record = (RecordValue) value;
            Map<String, String> fields = new TreeMap<>();
            for (int i = 0; i < record.names.length; i++) {
                fields.put(record.names[i].toString(), encode(record.values[i]));
            }
            return object(fields);
        }
        if (isSet(value)) {
            return "{\"#set\":" + array(elements(value)) + "}";
        }
        FcnRcdValue map = (FcnRcdValue) value.toFcnRcd();
        StringJoiner pairs = new StringJoiner(",", "{\"#map\":[", "]}");
        for (int i = 0; i < map.values.length; i++) {
            pairs.add(array(List.of(key(map, i), map.values[i])));
        }
        return pairs.toString();
    }

    static String encode(TLCState state) {
        Map<String, String> variables = new TreeMap<>();
        state.getVals().forEach((name, value) -> variables.put(name.toString(), encode((Value) value)));
        return object(variables);
    }

    /** The values are JSON already. */
    static String object(Map<String, String> fields) {
        StringJoiner json = new StringJoiner(",", "{", "}");
        fields.forEach((name, value) -> json.add(quote(name) + ":" + value));
        return json.toString();
    }

    static String strings(Iterable<String> texts) {
        StringJoiner json = new StringJoiner(",", "[", "]");
        texts.forEach(text -> json.add(quote(text)));
        return json.toString();
    }

    static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
                json.append(c);
            } else {
                json.append(String.format("\\u%04x", (int) c));
            }
        }
        return json.append('"').toString();
    }

    static boolean isSet(Value value) {
        return value instanceof Enumerable;
    }

    static List<Value> elements(Value set) {
        SetEnumValue enumerated = (SetEnumValue) set.toSetEnum();
        enumerated.normalize();
        List<Value> elements = new ArrayList<>(enumerated.elems.size());
        for (int i = 0; i < enumerated.elems.size(); i++) {
            elements.add(enumerated.elems.elementAt(i));
        }
        return elements;
    }

    static Value key(FcnRcdValue map, int index) {
        return map.domain == null ? IntValue.gen(map.intv.low + index) : map.domain[index];
    }

    static Value field(RecordValue record, String name, Value absent) {
        for (int i = 0; i < record.names.length; i++) {
            if (record.names[i].toString().equals(name)) {
                return record.values[i];
            }
        }
        return absent;
    }

    private static String array(List<Value> values) {
        StringJoiner json = new StringJoiner(",", "[", "]");
        values.forEach(value -> json.add(encode(value)));
        return json.toString();
    }
}
