from dbe_atlas import main

main()
