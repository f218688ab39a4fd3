import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import tlc2.value.impl.FcnRcdValue;
import tlc2.value.impl.ModelValue;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.TupleValue;
import tlc2.value.impl.Value;

/**
 * Picks one representative of a state under permutations of its model values. Symmetry says
 * which are interchangeable.
 *
 * <p>Each name is coloured by where it occurs, repeatedly, and the names are then sorted by colour.
 * The result is always a true permutation of the state, so a poor colouring could only leave some
 * symmetric states apart; it cannot merge different ones.
 */
final class Renaming {
    private static final ThreadLocal<Value[]> lastResult = ThreadLocal.withInitial(() -> new Value[2]);
    private static final ModelValue[] names = ModelValue.mvs;
    private static final long[] kinds = Symmetry.kinds();
    private static final Integer[] byKind = sorted(Comparator.comparingLong(i -> kinds[i]));

    /** A value as a tree whose children are unordered, with each nameless subtree reduced to a hash. */
    private static final class Node {
        long tag;
        long hash;
        int name = -1;
        final List<Node> children = new ArrayList<>(2);

        Node(long tag) {
            this.tag = mix(tag);
        }

        Node add(Node child) {
            if (child.name < 0 && child.children.isEmpty()) {
                tag += mix(child.tag);
            } else {
                children.add(child);
            }
            return this;
        }

        long colour(long[] colours) {
            long sum = name < 0 ? tag : colours[name];
            for (Node child : children) {
                sum += child.colour(colours);
            }
            hash = mix(sum);
            return hash;
        }

        void spread(long context, long[] next) {
            long here = mix(context * 31 + hash);
            if (name >= 0) {
                next[name] += here;
            }
            for (Node child : children) {
                child.spread(here, next);
            }
        }
    }

    private Renaming() {}

    static Value canonical(Value value) {
        // Refusals and reads lead back to the same state, many times in a row.
        Value[] last = lastResult.get();
        if (last[0] == null || !last[0].equals(value)) {
            last[1] = (Value) value.permute(permutation(order(tree(value))));
            last[0] = value;
        }
        return last[1];
    }

    private static Integer[] order(Node root) {
        long[] colours = refine(root, kinds);
        for (int tied = firstTied(colours); tied >= 0; tied = firstTied(colours)) {
            colours[tied] = mix(colours[tied] + 1);
            colours = refine(root, colours);
        }
        long[] distinct = colours;
        return sorted(Comparator.<Integer>comparingLong(i -> kinds[i]).thenComparingLong(i -> distinct[i]));
    }

    private static long[] refine(Node root, long[] start) {
        long[] colours = start.clone();
        for (int classes = classes(colours), before = 0; classes > before && classes < names.length; ) {
            long[] next = colours.clone();
            root.colour(colours);
            root.spread(0, next);
            colours = next;
            before = classes;
            classes = classes(colours);
        }
        return colours;
    }

    private static int classes(long[] colours) {
        long[] sorted = colours.clone();
        Arrays.sort(sorted);
        int count = 0;
        for (int i = 0; i < sorted.length; i++) {
            count += i == 0 || sorted[i] != sorted[i - 1] ? 1 : 0;
        }
        return count;
    }

    /** A name with the least colour that two names share, or -1. */
    private static int firstTied(long[] colours) {
        int best = -1;
        for (int i = 0; i < colours.length; i++) {
            for (int j = 0; j < i; j++) {
                if (colours[i] == colours[j] && (best < 0 || colours[i] < colours[best])) {
                    best = i;
                }
            }
        }
        return best;
    }

    private static Integer[] sorted(Comparator<Integer> order) {
        Integer[] indexes = new Integer[names.length];
        Arrays.setAll(indexes, i -> i);
        Arrays.sort(indexes, order);
        return indexes;
    }

    private static Node tree(Value value) {
        if (value instanceof ModelValue) {
            Node leaf = new Node(0);
            leaf.name = ((ModelValue) value).index;
            return leaf;
        }
        Node node = new Node(1);
        if (value instanceof RecordValue) {
            RecordValue record = (RecordValue) value;
            for (int i = 0; i < record.names.length; i++) {
                node.add(new Node(record.names[i].toString().hashCode()).add(tree(record.values[i])));
            }
        } else if (value instanceof TupleValue || value instanceof FcnRcdValue) {
            FcnRcdValue map = (FcnRcdValue) value.toFcnRcd();
            for (int i = 0; i < map.values.length; i++) {
                node.add(new Node(2).add(tree(Itf.key(map, i))).add(new Node(3).add(tree(map.values[i]))));
            }
        } else if (Itf.isSet(value)) {
            for (Value element : Itf.elements(value)) {
                node.add(tree(element));
            }
        } else {
            return new Node(value.fingerPrint(0));
        }
        return node;
    }

    private static long mix(long bits) {
        long z = (bits + 0x9e3779b97f4a7c15L) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 29)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 32);
    }

    /** Gives the n-th name in colour order the n-th name of its kind. */
    private static Permutation permutation(Integer[] byColour) {
        ModelValue[] images = new ModelValue[names.length];
        for (int i = 0; i < byColour.length; i++) {
            images[byColour[i]] = names[byKind[i]];
        }
        return new Permutation(images);
    }
}
