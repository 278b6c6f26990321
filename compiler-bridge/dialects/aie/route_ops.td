include "compiler-bridge/dialects/aie/base.td"

def FlowOp : Aie_Op<"flow"> {
  let summary = "A circuit between two ports";
  let arguments = (ins Index:$source, Bundle:$source_bundle, Int:$source_channel,
                       Index:$dest, Bundle:$dest_bundle, Int:$dest_channel);
  let assemblyFormat = [{
    `(` $source `,` custom<Bundle>($source_bundle) `:` $source_channel `,`
        $dest `,` custom<Bundle>($dest_bundle) `:` $dest_channel `)` attr-dict
  }];
}

def PacketFlowOp : Aie_Op<"packet_flow", [NoTerminator, SingleBlock]> {
  let summary = "Takes the packets with one id from its sources to all its destinations";
  let arguments = (ins Int:$ID, Flag:$keep_pkt_header, Flag:$priority_route);
  let regions = (region SizedRegion<1>:$ports);
  let assemblyFormat = "`(` $ID `)` $ports attr-dict";
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "int64_t":$id), [{
    $_state.addAttribute("ID", integerAttr($_state.getContext(), id));
    $_state.addRegion()->emplaceBlock();
  }]>];
}

class PacketEndOp<string mnemonic, string end> : Aie_Op<mnemonic, [HasParent<"PacketFlowOp">]> {
  let summary = "A " # end # " of a packet flow";
  let arguments = (ins Index:$tile, Bundle:$bundle, Int:$channel);
  let assemblyFormat = "`<` $tile `,` custom<Bundle>($bundle) `:` $channel `>` attr-dict";
}
def PacketSourceOp : PacketEndOp<"packet_source", "source">;
def PacketDestOp : PacketEndOp<"packet_dest", "destination">;

def CascadeFlowOp : Aie_Op<"cascade_flow"> {
  let summary = "Joins one core's cascade output to its neighbour's input";
  let arguments = (ins Index:$source_tile, Index:$dest_tile);
  let assemblyFormat = "`(` $source_tile `,` $dest_tile `)` attr-dict";
}

def ConfigureCascadeOp : Aie_Op<"configure_cascade"> {
  let summary = "The sides on which a core's cascade comes in and goes out";
  let arguments = (ins Index:$tile, Bundle:$inputDir, Bundle:$outputDir);
  let assemblyFormat = "`(` $tile `,` custom<Bundle>($inputDir) `,` custom<Bundle>($outputDir) `)` attr-dict";
}

class SwitchOp<string mnemonic, string what> : Aie_Op<mnemonic, [NoTerminator, SingleBlock]> {
  let summary = "The routes through " # what;
  let arguments = (ins Index:$tile);
  let results = (outs Index:$result);
  let regions = (region SizedRegion<1>:$connections);
  let assemblyFormat = "`(` $tile `)` $connections attr-dict";
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::mlir::Value":$tile), "buildOnTile($_state, tile);">];
}
def SwitchboxOp : SwitchOp<"switchbox", "a tile's stream switch">;
def ShimMuxOp : SwitchOp<"shim_mux", "the multiplexer between a shim's switch and its DMA">;

def ConnectOp : Aie_Op<"connect", [ParentOneOf<["SwitchboxOp", "ShimMuxOp"]>]> {
  let summary = "A circuit through one switch";
  let arguments = (ins Bundle:$source_bundle, Int:$source_channel, Bundle:$dest_bundle, Int:$dest_channel);
  let assemblyFormat = [{
    `<` custom<Bundle>($source_bundle) `:` $source_channel `,` custom<Bundle>($dest_bundle) `:` $dest_channel
    `>` attr-dict
  }];
}

def AmselOp : Aie_Op<"amsel", [HasParent<"SwitchboxOp">]> {
  let summary = "One selection of one of a switch's arbiters";
  let arguments = (ins Int:$arbiterID, Int:$msel);
  let results = (outs Index:$result);
  let assemblyFormat = "`<` $arbiterID `>` `(` $msel `)` attr-dict";
}

def MasterSetOp : Aie_Op<"masterset", [HasParent<"SwitchboxOp">]> {
  let summary = "An output port, and the selections whose packets it takes";
  let arguments = (ins Bundle:$dest_bundle, Int:$dest_channel, Variadic<Index>:$amsels,
                       Flag:$keep_pkt_header);
  let results = (outs Index:$result);
  let assemblyFormat = "`(` custom<Bundle>($dest_bundle) `:` $dest_channel `,` $amsels `)` attr-dict";
}

def PacketRulesOp : Aie_Op<"packet_rules", [HasParent<"SwitchboxOp">, NoTerminator, SingleBlock]> {
  let summary = "The rules of an input port, of which the first that matches applies";
  let arguments = (ins Bundle:$source_bundle, Int:$source_channel);
  let regions = (region SizedRegion<1>:$rules);
  let assemblyFormat = "`(` custom<Bundle>($source_bundle) `:` $source_channel `)` $rules attr-dict";
}

def RuleOp : Aie_Op<"rule", [HasParent<"PacketRulesOp">]> {
  let summary = "Sends to a selection the packets whose masked id has a value";
  let arguments = (ins Int:$mask, Int:$value, Index:$amsel);
  let assemblyFormat = "`(` $mask `,` $value `,` $amsel `)` attr-dict";
}

def WireOp : Aie_Op<"wire"> {
  let summary = "Restates a link that the hardware has";
  let arguments = (ins Index:$source, Bundle:$source_bundle, Index:$dest, Bundle:$dest_bundle);
  let assemblyFormat = [{
    `(` $source `:` custom<Bundle>($source_bundle) `,` $dest `:` custom<Bundle>($dest_bundle) `)` attr-dict
  }];
}
