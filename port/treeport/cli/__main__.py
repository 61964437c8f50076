from treeport.cli import main

main()
