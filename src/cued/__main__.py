from cued.cli import main

main()
