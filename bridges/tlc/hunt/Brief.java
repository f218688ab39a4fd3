import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What a hunt is asked to do. engines/tla/hunter.py writes it. */
final class Brief {
    final String init;
    final String next;
    /** Those whose failure somebody can observe, and the others. */
    final List<String> invariants;
    final List<String> bookkeeping;
    final boolean deadlock;
    final List<String> actions;
    /** The constants that limit the length of a behaviour. */
    final List<String> limits;
    /** For each set of bounds, the operators that stand for constants and for other operators. */
    final List<Map<String, String>> grounds = new ArrayList<>();
    final boolean isCompiled;
    final int seed;
    final int milliseconds;

    private final Datum.Mapping fields;

    Brief(String json) {
        fields = Data.from(new TlcEvaluator(null).read(Json.read(json))).mapping();
        init = text(get("init"));
        next = text(get("next"));
        invariants = texts("invariants");
        bookkeeping = texts("bookkeeping");
        deadlock = get("deadlock").truth();
        actions = texts("actions");
        limits = texts("limits");
        for (Datum ground : Builtins.elements(get("grounds"))) {
            Map<String, String> replacements = new HashMap<>();
            Arrays.stream(ground.mapping().keys).forEach(key -> replacements.put(text(key), text(ground.mapping().at(key))));
            grounds.add(replacements);
        }
        isCompiled = get("compiled").truth();
        seed = get("seed").number();
        milliseconds = get("milliseconds").number();
    }

    List<String> everyInvariant() {
        List<String> all = new ArrayList<>(invariants);
        all.addAll(bookkeeping);
        return all;
    }

    private Datum get(String name) {
        return fields.at(Datum.Word.of(name));
    }

    private List<String> texts(String name) {
        return Arrays.stream(Builtins.elements(get(name))).map(Brief::text).collect(Collectors.toList());
    }

    private static String text(Datum string) {
        return ((Datum.Word) string).text;
    }
}
