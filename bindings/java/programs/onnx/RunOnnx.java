import java.nio.file.Paths;
import java.util.Arrays;
import org.ndops.CompiledGraph;
import org.ndops.Graph;
import org.ndops.NdArray;
import org.ndops.NdopsException;
import org.ndops.Npy;
import org.ndops.Results;

/**
 * Runs an ONNX model on an npy file for each of its inputs, in order. The outputs are written to output0.npy and so on,
 * in the current folder.
 *
 * <pre>java -cp ndops-0.1.0.jar RunOnnx.java MODEL.onnx INPUT.npy...</pre>
 */
public final class RunOnnx {
    private RunOnnx() {}

    public static void main(String[] arguments) {
        if (arguments.length == 0) {
            System.err.println("usage: RunOnnx MODEL.onnx INPUT.npy...");
            System.exit(1);
        }
        try (Graph graph = Graph.loadOnnx(Paths.get(arguments[0]));
                CompiledGraph model = graph.compile()) {
            run(model, Arrays.copyOfRange(arguments, 1, arguments.length));
        } catch (NdopsException refused) {
            System.err.println(refused.getMessage());
            System.exit(1);
        }
    }

    private static void run(CompiledGraph model, String[] files) {
        NdArray[] inputs = Arrays.stream(files).map(Paths::get).map(Npy::load).toArray(NdArray[]::new);
        try (Results outputs = model.run(inputs)) {
            for (int index = 0; index < outputs.size(); index++) {
                NdArray output = outputs.get(index);
                String file = "output" + index + ".npy";
                Npy.save(Paths.get(file), output);
                System.out.println(file + ": " + output.dtype() + " " + Arrays.toString(output.shape()));
            }
        } finally {
            Arrays.stream(inputs).forEach(NdArray::close);
        }
    }
}
