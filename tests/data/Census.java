import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import tlc2.tool.impl.FastTool;

/** Counts every state that the closures reach, and those of them that break an invariant. */
public final class Census {
    private Census() {}

    public static void main(String[] arguments) throws Exception {
        tlc2.util.FP64.Init();
        FastTool tool = new FastTool(arguments[0], arguments[0], new util.SimpleFilenameToStream());
        Brief brief = new Brief(Files.readString(Path.of(arguments[1])));
        Selection selection = new Selection(Set.of(), new SplittableRandom(1), new HashSet<>());
        Machine machine = new CompiledMachine(Dialect.rootModule(tool), brief.grounds.get(0), brief, selection);
        Deque<Machine.Move> open = new ArrayDeque<>(machine.initial());
        Set<Long> seen = new HashSet<>();
        int broken = 0;
        while (!open.isEmpty()) {
            Datum[] state = open.removeFirst().state;
            if (seen.add(Arrays.stream(state).mapToLong(part -> part.id).reduce(0, Datum::mix))) {
                broken += brief.invariants.stream().allMatch(invariant -> machine.holds(invariant, state)) ? 0 : 1;
                open.addAll(machine.movesFrom(state, selection.whole()));
            }
        }
        System.out.println("\n" + seen.size() + " " + broken);
        System.exit(0);
    }
}
