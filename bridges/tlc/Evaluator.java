import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Applies a model's operators for the stepper, and holds values under handles. An argument is JSON as Itf writes it, with
 * {"#handle":n} for a value that is held, {"#like":n,...} for such a record with fields changed, and {"#name":"g1"} for a model value.
 */
abstract class Evaluator<V> {
    private final Map<Integer, V> values = new HashMap<>();
    private final Map<Long, Integer> handles = new HashMap<>();
    private int nextHandle;

    abstract V evaluate(String operator, List<V> arguments);

    /** Of a string, an integer or a truth value. */
    abstract V atom(Object json);

    abstract V name(String text);

    abstract V sequence(List<V> items);

    abstract V set(List<V> items);

    abstract V function(List<V> keys, List<V> values);

    abstract V record(Map<String, V> fields);

    abstract Map<String, V> fields(V record);

    /** Null if it is no set. */
    abstract List<V> members(V value);

    abstract long fingerprint(V value);

    abstract String encode(V value);

    final String answer(String request, String operator, List<?> arguments) {
        V value = evaluate(operator, readAll(arguments));
        if (!request.equals("apply")) {
            return request.equals("hold") ? String.valueOf(hold(value)) : encode(value);
        }
        Map<String, String> fields = new TreeMap<>();
        fields(value).forEach((name, field) -> fields.put(name, name.equals("next") ? holdAll(field) : encode(field)));
        return Itf.object(fields);
    }

    final void keepOnly(List<?> kept) {
        values.keySet().retainAll(new HashSet<>(kept));
        handles.values().retainAll(values.keySet());
    }

    final V read(Object json) {
        if (json instanceof List) {
            return sequence(readAll((List<?>) json));
        }
        if (!(json instanceof Map)) {
            return atom(json);
        }
        Map<?, ?> object = (Map<?, ?>) json;
        Map.Entry<?, ?> first = object.isEmpty() ? Map.entry("", "") : object.entrySet().iterator().next();
        switch ((String) first.getKey()) {
            case "#handle":
                return values.get(first.getValue());
            case "#name":
                return name((String) first.getValue());
            case "#set":
                return set(readAll((List<?>) first.getValue()));
            case "#map":
                return function(column(first.getValue(), 0), column(first.getValue(), 1));
            default:
                Map<String, V> fields = object.containsKey("#like") ? fields(values.get(object.remove("#like"))) : new HashMap<>();
                object.forEach((name, field) -> fields.put((String) name, read(field)));
                return record(fields);
        }
    }

    private List<V> readAll(List<?> items) {
        List<V> all = new ArrayList<>(items.size());
        items.forEach(item -> all.add(read(item)));
        return all;
    }

    private List<V> column(Object pairs, int index) {
        List<V> column = new ArrayList<>();
        ((List<?>) pairs).forEach(pair -> column.add(read(((List<?>) pair).get(index))));
        return column;
    }

    private String holdAll(V value) {
        List<V> members = members(value);
        if (members == null) {
            return String.valueOf(hold(value));
        }
        List<Integer> held = new ArrayList<>();
        members.forEach(member -> held.add(hold(member)));
        return held.toString();
    }

    private int hold(V value) {
        return handles.computeIfAbsent(fingerprint(value), unseen -> {
            values.put(nextHandle, value);
            return nextHandle++;
        });
    }
}
