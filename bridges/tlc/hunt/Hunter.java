import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import tlc2.tool.ITool;
import tlc2.tool.impl.FastTool;
import tlc2.util.FP64;

/** Takes a module and the file of a Brief. It prints lines of JSON: how far it has got, and last its report. */
public final class Hunter {
    private Hunter() {}

    public static void main(String[] arguments) throws IOException {
        Parent.exitWhenGone();
        PrintStream replies = System.out;
        System.setOut(System.err);
        util.ToolIO.out = System.err;
        FP64.Init();
        ITool tool = new FastTool(arguments[0], arguments[0], new util.SimpleFilenameToStream());
        Symmetry.loaded = () -> tool;
        Map<String, String> report = new HashMap<>();
        Brief brief = new Brief(Files.readString(Path.of(arguments[1])));
        Limits limits = new Limits(Dialect.rootModule(tool), brief);
        try {
            report.putAll(limits.sizes.isEmpty() ? new Hunt(tool, brief, limits.counters).run(replies::println)
                    : Map.of("sizes", Itf.strings(new TreeSet<>(limits.sizes))));
        } catch (Datum.Unsupported | StackOverflowError beyond) {
            report.put("unsupported", Itf.quote(beyond instanceof StackOverflowError ? "a deep recursion" : beyond.getMessage()));
        }
        report.put("safeguards", Safeguards.findings(Dialect.rootModule(tool)));
        replies.println(Itf.object(report));
        System.exit(0);
    }
}
