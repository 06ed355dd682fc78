from klearn_utils.cli import main

main()
