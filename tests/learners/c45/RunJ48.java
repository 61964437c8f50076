import java.util.Scanner;
import weka.classifiers.Evaluation;
import weka.classifiers.trees.J48;

/** For each line of options, parted by tabs, prints what J48's command does and then "DONE". */
class RunJ48 {
    public static void main(String[] unused) throws Exception {
        Scanner lines = new Scanner(System.in);
        while (lines.hasNextLine()) {
            System.out.println(Evaluation.evaluateModel(new J48(), lines.nextLine().split("\t")));
            System.out.println("DONE");
        }
    }
}
