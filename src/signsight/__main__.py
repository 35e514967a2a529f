from signsight.cli import main

main()
