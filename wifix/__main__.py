from wifix.cli import main

main()
