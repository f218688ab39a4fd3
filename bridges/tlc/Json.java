import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads compact JSON as lists, maps, strings, integers and truth values. TLC's jar has no JSON library. */
final class Json {
    private final String json;
    private int at;

    private Json(String json) {
        this.json = json;
    }

    static Object read(String json) {
        return new Json(json).value();
    }

    private Object value() {
        switch (json.charAt(at++)) {
            case 't':
                at += "rue".length();
                return true;
            case 'f':
                at += "alse".length();
                return false;
            case '"':
                return restOfString();
            case '[':
                List<Object> items = new ArrayList<>();
                for (; !skip(']'); skip(',')) {
                    items.add(value());
                }
                return items;
            case '{':
                Map<Object, Object> fields = new LinkedHashMap<>();
                for (; !skip('}'); skip(',')) {
                    Object name = value();
                    skip(':');
                    fields.put(name, value());
                }
                return fields;
            default:
                int start = at - 1;
                while (Character.isDigit(json.charAt(at))) {
                    at++;
                }
                return Integer.parseInt(json, start, at, 10);
        }
    }

    private String restOfString() {
        StringBuilder text = new StringBuilder();
        while (!skip('"')) {
            if (!skip('\\')) {
                text.append(json.charAt(at++));
            } else if (skip('u')) {
                text.append((char) Integer.parseInt(json, at, at += 4, 16));
            } else {
                text.append("\"\\\b\f\n\r\t".charAt("\"\\bfnrt".indexOf(json.charAt(at++))));
            }
        }
        return text.toString();
    }

    private boolean skip(char token) {
        boolean found = json.charAt(at) == token;
        at += found ? 1 : 0;
        return found;
    }
}
