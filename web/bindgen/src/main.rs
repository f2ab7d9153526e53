//! `permutant-bindgen MODULE FOLDER NAME` writes `NAME.js`, its types and `NAME_bg.wasm`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder, name] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a module, a folder and a name".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name(name).web(true)?.typescript(true);
    bindgen.omit_default_module_path(true).remove_producers_section(true);
    Ok(bindgen.generate(folder)?)
}
